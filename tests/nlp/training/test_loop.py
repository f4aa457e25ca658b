from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from nlp.progress import listening
from nlp.training import loop
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train


def toy(stop=None):
    torch.manual_seed(0)
    network, seen = nn.Sequential(nn.Embedding(7, 4, sparse=True), nn.Linear(4, 1)), []

    def loss_at(step):
        if stop and step == 17:
            raise stop
        seen.append(step)
        return (network(torch.tensor([step % 7])).float() - step % 7).square().mean()

    return network, loss_at, seen


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch, stop):
    if stop is SystemExit:  # like a kill, it leaves only the last regular checkpoint
        monkeypatch.setattr(loop, "_SECONDS_A_CHECKPOINT", -1)
    plan = Plan("Toy", 40, 0.05, checkpoint=tmp_path / "run.safetensors")
    whole, loss_at, _ = toy()
    train(whole, loss_at, replace(plan, checkpoint=None))
    with pytest.raises(stop):
        train(*toy(stop)[:2], plan)
    resumed, loss_at, seen = toy()
    curves = train(resumed, loss_at, plan)
    assert seen == list(range(17, 40))
    assert curves["training"][0][0] == 1
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_a_damaged_checkpoint_starts_the_run_again(tmp_path):
    (tmp_path / "run").write_bytes(b"half")
    network, loss_at, seen = toy()
    train(network, loss_at, Plan("Toy", 3, 0.05, checkpoint=tmp_path / "run"))
    assert seen == [0, 1, 2]


def test_training_stops_early_with_the_weights_that_validated_lowest():
    network, loss_at, seen = toy()
    losses, biases = iter([3, 1, 2, 2, 2]), []

    def validate():
        biases.append(network[1].bias.item())
        return next(losses)

    with listening((updates := []).append):
        train(network, loss_at, Plan("Toy", 100, 0.05), validate)
    assert (len(seen), network[1].bias.item()) == (50, biases[1])
    assert "held-out loss 1.000" in [update.news for update in updates]


def test_a_pass_holds_every_example_once_and_keeps_like_prompts_together():
    prompts = np.tile([2, 30], 200)
    batches = Batches(np.full(400, 4), 80, ties=prompts)
    rows = [batches.rows(step) for step in range(len(batches))]
    assert sorted(np.concatenate(rows)) == list(range(400))
    assert all(len(set(prompts[each])) == 1 for each in rows)
