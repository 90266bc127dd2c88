// Settling the sign of a maximum that is zero.

// The first zero, with its sign, among cells that hold one. The rows and the columns are [x, y).
uint first_zero(int image, int channel, int layer, ivec2 rows, ivec2 columns) {
    ivec4 cell = ivec4(channel, layer, rows.x, columns.x);
    uint element = 1u;
    while ((element & MAGNITUDE) != 0u && cell[H] < rows.y) {
        element = source_element(image, cell);
        cell.zw = cell[W] + 1 < columns.y ? cell.zw + ivec2(0, 1) : ivec2(cell[H] + 1, columns.x);
    }
    return element;
}
