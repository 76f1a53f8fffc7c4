"""Deep-ELA's self-supervised training: two views of a function should get the same features.

The authors' training code is unpublished. This follows MoCo v3 (Chen, Xie and He, 2021), with one
backbone under a student head and a teacher head that trails it.
"""

import copy
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from affela_assets.core.protocols import Problem
from affela_assets.core.records import Floats
from affela_assets.core.seeds import derive_seed
from affela_assets.encoders.deep_ela import DeepEla
from affela_assets.encoders.devices import one_thread, resolve
from affela_assets.encoders.tokens import Neighbourhoods
from affela_assets.encoders.training.applied_slices import draw_slice
from affela_assets.encoders.training.journal import Journal
from affela_assets.encoders.training.recipes import DeepElaRecipe, Draw
from affela_assets.encoders.training.sampling import fresh_design
from affela_assets.problems.random_functions.function import draw_function

OPERATORS = (4, 32)
TEACHER_RATE = 0.01
FUNCTIONS_PER_DESIGN = 32
CACHED_ACTIVATIONS = 2**18  # Tokens × width in one pass: what a CPU's cache holds.
WARM_UP = 0.03


def untrained(recipe: DeepElaRecipe) -> DeepEla:
    """The network that training starts from."""
    with torch.random.fork_rng([]):
        torch.manual_seed(derive_seed("deep_ela", recipe.seed))
        network = DeepEla(recipe.network)
    with torch.no_grad():
        # The objective is one column among up to ν, yet it is what tells functions apart.
        network.emb_layer.weight[:, :, 1] *= recipe.network.num_df**0.5
    return _with_objective_in_any_slot(network)


def _with_objective_in_any_slot(network: DeepEla) -> DeepEla:
    """Training keeps the objective in the last slot; every slot then gets that slot's weights."""
    with torch.no_grad():
        objectives = network.emb_layer.weight[:, :, 1]
        objectives[:, :, :-1] = objectives[:, :, -1:]
    return network


def _head(features: int) -> nn.Module:
    width = 8 * features
    return nn.Sequential(
        nn.Linear(features, 2 * width, bias=False),
        nn.BatchNorm1d(2 * width),
        nn.GLU(),
        nn.Linear(width, width, bias=False),
        nn.BatchNorm1d(width, affine=False),
    )


def view(
    network: DeepEla, functions: Sequence[Problem], points_per_dim: int, rng: np.random.Generator
) -> Tensor:
    """Features from fresh samples whose x is reflected or rotated, and put in random slots."""
    shape, dim = network.shape, functions[0].dim
    device = network.out_norm.weight.device
    parts = []
    for start in range(0, len(functions), FUNCTIONS_PER_DESIGN):
        X = fresh_design(functions[start], points_per_dim, rng)
        Y = np.array([f(X) for f in functions[start : start + FUNCTIONS_PER_DESIGN]])
        if rng.random() < 0.5:
            X = X @ np.linalg.qr(rng.standard_normal((dim, dim))).Q
        X = X * rng.choice([-1.0, 1.0], dim)
        slots = np.append(rng.permutation(shape.num_df)[:dim], shape.num_df - 1)
        inputs = (*Neighbourhoods(X, shape.emb_k, shape.stride).tokens(Y), slots)
        x, y, places = (torch.as_tensor(array, device=device) for array in inputs)
        together = -(-CACHED_ACTIVATIONS // (len(x) * shape.d_model)) if x.is_cpu else len(y)
        parts += [network(x, some, places) for some in y.split(together)]
    return torch.cat(parts)


def two_views(
    network: DeepEla, functions: Sequence[Problem], points_per_dim: int
) -> tuple[Floats, Floats]:
    """Features, in evaluation mode, of two views that are the same at every call."""
    rng = np.random.default_rng(0)
    with one_thread(), torch.no_grad():
        a, b = (view(network.eval(), functions, points_per_dim, rng) for _ in "ab")
    return a.double().cpu().numpy(), b.double().cpu().numpy()


def info_nce(queries: Tensor, keys: Tensor, temperature: float) -> Tensor:
    """The loss of picking each query's own key by cosine similarity, scaled as in MoCo v3."""
    logits = F.normalize(queries) @ F.normalize(keys).T / temperature
    own = torch.arange(len(logits), device=logits.device)
    return 2 * temperature * F.cross_entropy(logits, own)


def _rate(step: int, steps: int) -> float:
    """Linear warm-up, then cosine decay."""
    return min(1.0, (step + 1) / (WARM_UP * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def train_deep_ela(
    recipe: DeepElaRecipe, stream: Sequence[Draw], folder: Path
) -> tuple[DeepEla, Journal]:
    """Train on the stream, or carry on from what `folder` holds, to the same weights."""
    device = resolve(recipe.device)
    with one_thread(), torch.random.fork_rng():
        network = untrained(recipe).to(device)
        torch.manual_seed(derive_seed("deep_ela head", recipe.seed))
        student = _head(recipe.network.features).to(device)
        teacher = copy.deepcopy(student).requires_grad_(False)
        learners = [*network.parameters(), *student.parameters()]
        optimizer = torch.optim.AdamW(learners, betas=(0.9, 0.98), weight_decay=0.01)
        parts = {"network": network, "student": student, "teacher": teacher, "adam": optimizer}
        journal = Journal(folder, "deep_ela", len(stream), parts)

        for step in range(len(journal.curve), len(stream)):
            dim, seed = stream[step]
            torch.manual_seed(seed)
            rng = np.random.default_rng(seed)
            # These seeds lie above any that a suite derives, so no suite's function is trained on.
            seeds = rng.integers(2**31, 2**63, recipe.batch).tolist()
            applied = round((recipe.applied_share or 0) * recipe.batch)
            functions: list[Problem] = [draw_slice(s, dim) for s in seeds[:applied]]
            functions += [draw_function(s, dim, OPERATORS) for s in seeds[applied:]]
            with torch.autocast(device, torch.bfloat16, enabled=recipe.bfloat16):
                a, b = (view(network, functions, recipe.points_per_dim, rng) for _ in "ab")
            loss = info_nce(student(a), teacher(b.detach()), recipe.temperature)
            loss = loss + info_nce(student(b), teacher(a.detach()), recipe.temperature)

            optimizer.param_groups[0]["lr"] = recipe.learning_rate * _rate(step, len(stream))
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(learners, 1.0)
            optimizer.step()
            for slow, fast in zip(teacher.parameters(), student.parameters(), strict=True):
                slow.lerp_(fast.detach(), TEACHER_RATE)
            journal.record(loss=loss.item())
        journal.save()
    return _with_objective_in_any_slot(network).eval(), journal
