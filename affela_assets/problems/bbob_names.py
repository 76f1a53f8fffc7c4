"""The names of BBOB's functions 1 to 24, after Hansen et al. (2009)."""

BBOB_NAMES = (
    *("Sphere", "Separable ellipsoid", "Separable Rastrigin", "Büche-Rastrigin", "Linear slope"),
    *("Attractive sector", "Step ellipsoid", "Rosenbrock", "Rotated Rosenbrock"),
    *("Ellipsoid", "Discus", "Bent cigar", "Sharp ridge", "Different powers"),
    *("Rastrigin", "Weierstrass", "Schaffer F7", "Ill-conditioned Schaffer F7"),
    *("Griewank-Rosenbrock", "Schwefel", "Gallagher 101 peaks", "Gallagher 21 peaks"),
    *("Katsuura", "Lunacek bi-Rastrigin"),
)
