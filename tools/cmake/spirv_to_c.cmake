# A script: writes the little-endian words of ${STEM}.spv to ${STEM}.c, as the array ${SYMBOL}.
file(READ "${STEM}.spv" bytes HEX)
string(REGEX REPLACE "(..)(..)(..)(..)" "0x\\4\\3\\2\\1,\n" words "${bytes}")
file(WRITE "${STEM}.c" "#include <stddef.h>
#include <stdint.h>
const uint32_t ${SYMBOL}[] = {
${words}};
const size_t ${SYMBOL}_bytes = sizeof ${SYMBOL};
")
