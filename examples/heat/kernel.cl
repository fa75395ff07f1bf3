/* How well heat passes between two cells: the harmonic mean of their conductivities. */
float passage(float a, float b)
{
    return 2 * a * b / (a + b);
}

/* One step in time for a rod whose ends are insulated. */
kernel void diffuse(global const float *before, global const float *conductivity,
                    global float *after)
{
    size_t i = get_global_id(0);
    size_t left = i ? i - 1 : i;
    size_t right = i + 1 < get_global_size(0) ? i + 1 : i;
    after[i] = before[i] + passage(conductivity[left], conductivity[i]) * (before[left] - before[i]) +
               passage(conductivity[i], conductivity[right]) * (before[right] - before[i]);
}
