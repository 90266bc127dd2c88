/* NPY, PNG and JPEG files. */
#include "formats/image.h"
#include "formats/npy.h"
#include "target.h"

static bool read_npy(byte_string file, array *values, failure *why) {
    FILE *stream = fmemopen(file.data, file.size, "rb");
    REQUIRE(stream != NULL);
    const bool read = npy_read(stream, values, why);
    (void)fclose(stream);
    REQUIRE(!read || array_bytes(values) < file.size);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    const byte_string file = copy_of(data, size);
    array values = {0};
    failure why;
    const bool read = image_starts_with(*data) ? image_decode(file, (vkp_layout)(size % 2), &values, &(bool){0}, &why)
                                               : read_npy(file, &values, &why);
    vkp_tensor tensor;
    if (!read || !array_convert(&values, number_type_of((vkp_type)(VKP_F32 + size % VKP_U32)), &why) ||
        !array_to_tensor(&values, VKP_NHWC, &tensor, &why)) {
        require_refusal(&why);
    }
    array_free(&values);
    free(file.data);
    return 0;
}
