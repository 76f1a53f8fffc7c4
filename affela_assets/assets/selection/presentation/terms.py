"""The words of algorithm selection, and what each of a study's splits holds out."""

from collections.abc import Mapping
from typing import Any

from affela_assets.frame.wording import listing

TERMS = {
    "selector": "A model that reads a problem's features and picks an algorithm for it. Each "
    "pairing with a feature set, such as “forest on ela”, counts as one.",
    "feature set": "Numbers that describe a problem, computed from a sample of its values.",
    "ELA": "Exploratory landscape analysis: the classical features, designed by hand.",
    "deep_ela": "Features from a network that was trained without labels.",
    "TransOpt": "Features from a network that was trained to predict algorithms' scores.",
    "split": "A way to divide the problems into folds. Each fold trains on some and tests on "
    "others, which are held out.",
    "single best solver": "The one algorithm with the best mean score on the training problems. It "
    "needs no features. Tables call it sbs.",
    "virtual best solver": "The best algorithm for each problem, picked with hindsight. No "
    "selector can beat it. Tables call it vbs.",
    "mean baseline": "Ranks the algorithms in the same order on every problem, by their mean ranks "
    "on the training problems. Tables call it mean.",
    "gap closed": "How far a selector gets from the best fixed algorithm's mean loss toward the "
    "virtual best solver's. Below 0 it is worse than not selecting. Tables call it "
    "gap_closed_fixed.",
    "best fixed algorithm": "The one algorithm with the best mean score on all the tested "
    "problems.",
    "clear pair": "Two algorithms whose losses on a problem differ by more than the margin.",
    "cold start": "The picked algorithm starts afresh, with what the features leave of the budget.",
    "warm start": "The picked algorithm starts at the best point that the features found, with "
    "what they leave of the budget.",
    "pairwise ranking error": "The share of pairs of algorithms that are put in the wrong order; "
    "0.5 is guessing. Tables call it pre.",
    "optimistic": "Its features were selected on the same problems that score it, so its score is "
    "too good.",
    "chosen blind": "In each fold, the selector and feature set that did best on that fold's own "
    "training problems. Tables call it chosen.",
    "leading selector": "The one chosen blind if the study has it, or else the best that is not "
    "optimistic.",
    "robust ranking": "Ranks with ties, from resampling the test problems many times.",
    "held-out": "Not seen in training.",
    "forward selection": "Adding one feature at a time, each time the one that helps most.",
}

_SPLITS = {
    "random": "Folds at random. A test problem's close relatives are usually trained on.",
    "grouped": "Folds that keep each family together, so a test problem's relatives are unseen.",
    "leave_family_out": "Tests on each family in turn, after training on the others.",
    "leave_instance_out": "Tests on each instance number in turn. The functions are all known.",
    "leave_function_out": "Tests on each function in turn, after training on problems without it.",
    "unseen_class": "Holds out each function in turn, and tests on its mixtures with known ones. "
    "The weight is its share: at 0 the problem is a known function, at 1 a wholly new one.",
    "across_suites": "Trains on the problems of {train}, and tests on those of {test}.",
}


def of_splits(splits: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    found = {}
    for name, entry in splits.items():
        if meaning := _SPLITS.get(entry.get("kind", name)):
            words = {k: listing(v, 12) if isinstance(v, list) else v for k, v in entry.items()}
            budget = entry.get("evaluations") or entry.get("budget")
            scored = f" Runs are scored at {budget}." if budget else ""
            found[name] = meaning.format_map(words) + scored
    return found
