"""A program against the API of commit d72dcc9. `printed.json` is what it printed there."""

import json
from dataclasses import astuple

import numpy as np

from affela_assets import affine, bbob, ela, load_encoder, optimize
from affela_assets.core import protocols
from affela_assets.core.records import Budget, FeatureBatch, Fold, ProblemSpec, SampleBatch, Traces


class Walk:
    def start(self, lower, upper, rng):
        self.lower, self.upper, self.rng = lower, upper, rng

    def ask(self):
        return self.rng.uniform(self.lower, self.upper, (5, len(self.lower)))

    def tell(self, X, y):
        pass


class Centre:
    def run(self, problem, budget, seeds):
        value = problem(((problem.lower + problem.upper) / 2)[None])[0] - problem.f_opt
        shape = len(seeds), len(budget.checkpoints)
        return Traces(np.full(shape, value), np.ones(shape, dtype=np.int64))


problem, sphere = affine(15, 10, 0.25, 1, 3), bbob(1, 2, 3)
X = np.random.default_rng(0).uniform(-5, 5, (60, 3))
y = problem(X)
features = ela(X, y, "pflacco", ["ela_distr", "nbc"], -5, 5, None, 0)
walk = optimize(problem, Walk, evaluations=20, checkpoints=[5], seeds=[1, 2])
de = optimize(sphere, "de", population=6, generations=4, seeds=range(2), engine="native")
spec, budget = ProblemSpec("p", 3, 1, 2, 4, 0.5), Budget((5, 10), True)
batch, fold = SampleBatch(X, y[None], problem.lower, problem.upper, 7), Fold("a", [0], [1])

printed = {
    "values": [*y[:3], *sphere(X[:3]), sphere.f_opt, *problem.x_opt],
    "features": dict(features),
    "embedding": load_encoder("deep_ela").embed(X, y)[:4].tolist(),
    "walk": [*walk.best, *walk.evaluations.tolist(), *walk.checkpoints, *walk.history[0]],
    "by_position": [*astuple(walk)[0], *type(walk)(*astuple(walk)[:4]).best],
    "de": [*de.best, *de.evaluations.tolist()],
    "whole_run": optimize(sphere, Centre, evaluations=3).best.tolist(),
    "records": [spec.dim, spec.function_2, spec.instance, spec.alpha, batch.seed, *fold.test],
    "defaults": [int(budget.generations), len(FeatureBatch(X).reasons)],
    "protocols": [
        int(isinstance(problem, protocols.Problem)),
        int(isinstance(Centre(), protocols.Optimizer)),
    ],
}
if __name__ == "__main__":
    print(json.dumps(printed, indent=1))
