// One bin of whole cells, cell by cell, for any description.

// Reduces every `members`-th of the cells in the given rows and columns.
ivec2 walk_cells(int image, int channel, ivec2 rows, ivec2 columns, int member, int members) {
    int width = columns.y - columns.x;
    ivec2 partial = empty_partial(), offset = ivec2(0);
    for (uint tap = uint(member); tap < uint((rows.y - rows.x) * width); tap += uint(members)) {
        if (members > 1) {
            offset = ivec2(tap / uint(width), tap % uint(width));
        }
        ivec4 cell = ivec4(channel, 0, ivec2(rows.x, columns.x) + offset);
        partial =
            combine(partial, cell_partial(source_element(image, cell), position_in_plane(cell, IN_SIZE), tap == 0u));
        offset = offset[X] + 1 < width ? offset + ivec2(0, 1) : ivec2(offset[Y] + 1, 0);
    }
    return partial;
}

uint finish_cells(ivec2 partial, ivec2 rows, ivec2 columns) {
    ivec2 cells = ivec2(rows.y - rows.x, columns.y - columns.x);
    return cells[Y] == 0 || cells[X] == 0 ? empty_element() : finish_partial(partial, bin_counts(cells, cells));
}
