/* NPY, PNG and JPEG files. */
#include "formats/image_map.h"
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

/* A few bytes can hold a picture of any size, which would leave the fuzzer no time for others. */
#define MAX_PIXELS (1 << 16)

static bool read_image(byte_string file, array *values, failure *why) {
    image picture = {0};
    const bool read = image_decode(file, MAX_PIXELS, &picture, why) &&
                      image_to_map(&picture, (vkp_layout)(file.size % 2), values, why);
    REQUIRE(!read || (values->count > 0 && values->count <= (size_t)3 * MAX_PIXELS));
    free(picture.samples);
    return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    const byte_string file = copy_of(data, size);
    array values = {0};
    failure why;
    const bool read = (image_starts_with(*data) ? read_image : read_npy)(file, &values, &why);
    vkp_tensor tensor;
    if (!read || !array_convert(&values, number_type_of((vkp_type)(VKP_F32 + size % VKP_U32)), &why) ||
        !array_to_tensor(&values, VKP_NHWC, &tensor, &why)) {
        require_refusal(&why);
    }
    array_free(&values);
    free(file.data);
    return 0;
}
