/* Structures and vectors by value, of sizes and at places that no number has. The tests build this for GPUs. */
struct colour {
    uchar red, green, blue;
};

struct pair {
    short low, high;
};

struct sheet {
    char tag;
    double weight;
    int cells[3];
};

kernel void unpack(char first, struct colour colour, char second, struct pair odd, struct sheet sheet, struct pair even,
                   float4 vector, global double *out) {
    out[0] = first, out[1] = colour.red, out[2] = colour.blue, out[3] = second, out[4] = odd.high;
    out[5] = sheet.tag, out[6] = sheet.weight, out[7] = sheet.cells[2], out[8] = even.low, out[9] = vector.w;
}

struct table {
    int entries[2000];
};

kernel void too_much(struct table table, global int *out) { *out = table.entries[1]; }
