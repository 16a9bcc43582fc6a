/* Two regions, one inside the other, in each of several OpenMP threads.
 *
 *     cc -fopenmp regions.c $(pkg-config --cflags --libs pmukit) -o regions
 *     pmukit stat -e task-clock,page-faults -- ./regions
 */
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 20 };

static double fill_and_add(double *numbers)
{
    PMUKIT_REGION("all"); /* ends with this function */

    pmukit_region_begin("fill");
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i;
    pmukit_region_end("fill");
    pmukit_region_work("fill", COUNT, "number");

    double sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += numbers[i];
    return sum;
}

int main(void)
{
    double sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
    {
        double *numbers = (double *)malloc(COUNT * sizeof *numbers);
        if (numbers)
            sum += fill_and_add(numbers);
        free(numbers);
    }
    printf("%.0f\n", sum);
    return 0;
}
