#include <math.h>

static double distance(double dx, double dy, double dz)
{
    return sqrt(dx * dx + dy * dy + dz * dz);
}

// The electric potential at each particle that the others cause, and the energy of them all.
//
// @kforge potential
//   in    position[n][3] range 0..1, charge[n] range 0..1
//   out   potentials[n], energy[1]
//   shape n=8192
void potential(const double *position, const double *charge, double *potentials, double *energy,
               int n)
{
    int i, j;
    double total = 0;

#pragma omp parallel for private(j) reduction(+ : total)
    for (i = 0; i < n; i++) {
        double sum = 0;
        for (j = 0; j < n; j++) {
            double r = distance(position[3 * i] - position[3 * j],
                                position[3 * i + 1] - position[3 * j + 1],
                                position[3 * i + 2] - position[3 * j + 2]);
            if (j != i)
                sum += charge[j] / (r + 0.01);
        }
        potentials[i] = sum;
        total += 0.5 * charge[i] * sum;
    }
    *energy = total;
}
