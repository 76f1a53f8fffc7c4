"""How well the table behind `affela recommend` advises on problems held out of it."""

import numpy as np

from affela_assets.advice import knowledge
from affela_assets.selection.metrics import chosen_loss, gap_closed
from affela_assets.selection.selectors.forest import Forest
from affela_assets.selection.selectors.guarded import Guarded
from affela_assets.selection.splits import GroupedFolds, LeaveFunctionOut
from affela_assets.selection.validation import Task, cross_predict, tested, training_means
from affela_assets_tests.benchmarks.shipped import interval
from affela_assets_tests.benchmarks.timing import show


def gaps(task, split):
    folds = split.folds(task.problems, 0)
    truth = task.precision[tested(folds)]
    fold = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    single = chosen_loss(training_means(task.precision, folds), truth)
    for selector in (Forest(), Guarded()):
        own = chosen_loss(cross_predict(selector, task, folds, 0), truth)
        yield interval(*gap_closed(own, single, truth.min(axis=1), fold))


def row(dim):
    known = knowledge.load(dim)
    task = Task(known.problems, known.features, known.losses, known.losses)
    cells = [cell for split in (GroupedFolds(5), LeaveFunctionOut()) for cell in gaps(task, split)]
    return dim, len(known.problems), f"{known.losses.mean(axis=0).min():.3f}", *cells


if __name__ == "__main__":
    selectors = ("Known functions: forest", "guarded", "Unseen function: forest", "guarded")
    show("Gap closed", ("d", "Problems", "Single best", *selectors), map(row, (2, 3, 5, 10)))
