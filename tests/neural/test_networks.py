from pathlib import Path

import jax
import numpy as np
import pytest
from scipy import integrate, stats

from deferlab.errors import InputError
from deferlab.neural import backbone, dense, low_rank, training
from deferlab.neural.image_files import read_backbone
from deferlab.neural.images import Images
from deferlab.neural.posteriors import train_and_predict

NETWORK = {"hidden": [16], "rank": 6, "batch": 32, "epochs": 100, "members": 20}
DENSE = {"hidden": [16], "epochs": 100, "dropout": 0.3, "passes": 20, "ensemble": 2}


def blobs(n, seed):
    """Three classes whose centres are 7 SDs apart."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=n)
    return Images(
        (5 * np.eye(3, 8)[labels] + rng.normal(size=(n, 8))).astype("f4"), labels, 3
    )


def test_the_low_rank_layers_give_the_dense_product():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5, 7))
    (a1, b1, bias1), (a2, b2, bias2) = parts = [
        [rng.normal(size=shape) for shape in layer]
        for layer in ([(7, 2), (6, 2), 6], [(6, 3), (3, 3), 3])
    ]
    weights = np.concatenate(
        [part.T.ravel() for layer in parts for part in layer], dtype="f4"
    )
    expected = np.maximum(x @ (a1 @ b1.T) + bias1, 0) @ (a2 @ b2.T) + bias2
    found = low_rank.logits(low_rank.layers_of([7, 6, 3], rank=2), weights, x)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("mean", "sd"), [(0.8, 0.1), (0.0, 0.002), (0.01, 0.02)])
def test_the_kl_term_averages_to_its_integral(mean, sd):
    def integrand(w):
        prior = (stats.norm.pdf(w) + stats.norm.pdf(w, scale=np.exp(-6))) / 2
        return stats.norm.pdf(w, mean, sd) * (
            stats.norm.logpdf(w, mean, sd) - np.log(prior)
        )

    exact, _ = integrate.quad(
        integrand, mean - 8 * sd, mean + 8 * sd, points=[-0.01, 0, 0.01]
    )
    n = 400_000
    posterior = low_rank.Posterior(np.full(n, mean), np.full(n, np.log(np.expm1(sd))))
    found = (
        low_rank.kl_estimate(posterior, low_rank.draw(posterior, jax.random.key(0))) / n
    )
    assert found == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(("rank", "damping"), [(25, 0.55), (5, 0.32)])
def test_a_layer_starts_as_the_recipe_says(rank, damping):
    layers = low_rank.layers_of([800, 200, 10], rank)
    start = low_rank.initial(layers, np.random.default_rng(0))
    factors = 1000 * rank
    u = (2 / 800 / rank) ** 0.25
    assert start.mean[:factors].std() == pytest.approx(damping * u, rel=0.02)
    assert not start.mean[factors : factors + 200].any()
    sds = np.logaddexp(0, start.rho)
    assert (sds[0], sds[-1]) == pytest.approx(
        (0.09 * u, 0.09 * (2 / 210 / 10) ** 0.25), rel=1e-4
    )


def test_dropout_zeroes_its_share_and_keeps_the_mean():
    layers = [(np.eye(50), 0), (np.eye(50), 0)]
    kept = np.array(dense.logits(layers, np.ones((400, 50)), 0.3, jax.random.key(0)))
    assert ((kept == 0).mean(), kept.mean()) == pytest.approx((0.3, 1), abs=0.015)


def test_padding_is_no_part_of_a_batch():
    """Two of three labels are 0, so the first step favours it, unless the last row is
    repeated.
    """

    def forward(bias, x, key, epoch):
        return x + bias, 0.0

    inputs = np.zeros((3, 2))
    labels = np.array([0, 0, 1])
    rng = np.random.default_rng(0)
    bias = training.fit(
        forward, np.zeros(2), inputs, labels, batch=8, epochs=1, rng=rng
    )
    # Adam's first step is the learning rate.
    np.testing.assert_allclose(bias, [0.001, -0.001], rtol=1e-3)
    with pytest.raises(InputError, match="training diverged: epoch 1"):
        training.fit(
            forward, np.zeros(2), inputs + np.nan, labels, batch=8, epochs=1, rng=rng
        )


@pytest.mark.parametrize(
    ("recipe", "n_members"),
    [
        ({"kl_weight": 0, "network": NETWORK}, 20),
        ({"kl_weight": 1, "network": NETWORK}, 20),
        ({"posterior": "dropout", "dense": DENSE, "batch": 32}, 20),
        ({"posterior": "ensemble", "dense": DENSE, "batch": 32}, 2),
    ],
)
def test_each_posterior_learns_and_its_members_differ(recipe, n_members):
    test = blobs(200, seed=1)
    members, again = train_and_predict(
        blobs(2000, seed=0), [test, test], recipe, seed=0
    )
    assert members.shape == (n_members, 200, 3)
    np.testing.assert_allclose(members.sum(axis=2), 1, atol=1e-5)
    assert (members.mean(axis=0).argmax(axis=1) == test.labels).mean() > 0.95
    assert len(np.unique(members, axis=0)) == n_members
    # A member is the same network on every test set.
    np.testing.assert_array_equal(members, again)


@pytest.mark.parametrize("name", ["resnet18", "resnet50"])
def test_the_backbone_agrees_with_timm(tmp_path, name):
    """The reference is from timm 1.0.32 on PyTorch 2.14, by the script beside it."""
    with np.load(Path(__file__).parent / "timm/features.npz") as reference:
        found = backbone.feature_maker(read_backbone(tmp_path, name))(
            reference["pixels"]
        )
        np.testing.assert_allclose(found, reference[name], atol=1e-4)


@pytest.mark.parametrize(
    "recipe",
    [
        {"posterior": "ensemble", "dense": DENSE, "batch": 32},
        {"kl_weight": 0, "network": NETWORK},
    ],
)
def test_balanced_weights_make_a_rare_class_count_as_much_as_a_common_one(recipe):
    # With nothing to go by, the best guess is the classes' weighted share.
    train = Images(np.ones((320, 2), "f4"), (np.arange(320) < 32).astype(int), 2)
    for weighting, share in (({}, 0.1), ({"class_weight": "balanced"}, 0.5)):
        (members,) = train_and_predict(train, [train], recipe | weighting, seed=0)
        assert members[..., 1].mean() == pytest.approx(share, abs=0.06)
