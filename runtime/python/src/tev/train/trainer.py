"""TRL's trainer, with Tev's rollouts and loss in place of its own.

A recipe's step is one batch of rollouts, on which TRL takes `loss.passes` of its optimiser steps.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast_object_list
from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback
from trl.models.utils import unwrap_model_for_generation
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

from tev.errors import SetupError
from tev.train import loss
from tev.train.batch import Example, collate, deal
from tev.train.folder import Folder
from tev.train.player import Player
from tev.train.policy import LocalPolicy, Policy, VllmPolicy
from tev.train.recipe import Recipe


class Trainer(GRPOTrainer):
    """Only the main process has a `player`. Every process must make the same calls, in the same order."""

    def __init__(self, recipe: Recipe, args: GRPOConfig, folder: Folder, groups: int) -> None:
        super().__init__(
            model=recipe.model,
            args=args,
            # TRL wants both. It only counts these rows, and never calls the function.
            train_dataset=Dataset.from_dict({"prompt": [[{"role": "user", "content": ""}]] * recipe.rollouts.tasks}),
            reward_funcs=_rewards_come_from_tev,
            callbacks=[_Events(self)],
        )
        self.remove_callback(PrinterCallback)
        self.player: Player | None = None
        self._recipe, self._folder, self._args = recipe, folder, args
        self._groups = self._groups_before = groups
        self._batches: list[list[Example]] = []
        self._part = self._tokens = 0
        self._report: dict[str, float] = {}
        self._sums = torch.zeros(4, device=self.accelerator.device)
        if self.use_vllm and self.accelerator.is_main_process:
            served = self.vllm_generation.vllm_client.get_server_info()["model_config"]
            if served["logprobs_mode"] != "processed_logprobs":
                raise SetupError(
                    "start vLLM with --logprobs-mode processed_logprobs: the loss needs those it drew from"
                )

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> torch.Tensor:
        if self._part == 0 and self.state.global_step % self._recipe.loss.passes == 0:
            self._collect()
        examples = self._batches[self._part]
        self._part = (self._part + 1) % len(self._batches)
        if not self._tokens:
            # With no gradients the optimiser stands still. With gradients of 0 it would coast on its momentum.
            return torch.zeros((), device=self.accelerator.device)
        batch = collate(examples, self.accelerator.device)
        return super().training_step(model, batch, None)  # type: ignore[no-untyped-call, no-any-return]

    def _prepare_inputs(self, generation_batch: dict[str, Any]) -> dict[str, Any]:
        return generation_batch

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> torch.Tensor:
        with self.accelerator.autocast():
            scored = model(
                input_ids=inputs["input_ids"],
                attention_mask=inputs["attention_mask"],
                labels=inputs["labels"],
                fused_lm_head=True,
            )
        sampled, settings = inputs["sampled"], self._recipe.loss
        now, then = scored.log_probs[sampled], inputs["rollout_logprobs"][sampled]
        objective = loss.dppo if settings.kind == "dppo" else loss.clip
        losses, held = objective(now, then, inputs["advantages"][sampled], settings.bound)
        gap = (now.exp() - then.exp()).abs()
        self._sums += torch.stack([each.sum() for each in (sampled, held, gap, scored.entropy[sampled])]).detach()
        # Gradients are averaged over processes, and the mean is wanted over all the step's tokens.
        return losses.sum() * int(self.accelerator.num_processes) / self._tokens

    def _collect(self) -> None:
        started, step = time.monotonic(), self._finished_steps() + 1
        examples, groups, self._report = self._on_main(lambda player, policy: player.step(policy, step, self._groups))
        self._groups_before, self._groups = self._groups, self._groups + groups
        self._tokens = sum(stop - start for example in examples for start, stop in example.spans)
        self._batches = deal(
            examples,
            self.accelerator.process_index,
            self.accelerator.num_processes,
            self._args.gradient_accumulation_steps,
            self._args.per_device_train_batch_size,
        )
        self._report |= {"trained_tokens": self._tokens, "rollout_seconds": time.monotonic() - started}

    def _on_main[T](self, work: Callable[[Player, Policy], T]) -> T:
        """Runs `work` on the main process with the present weights, and gives every process its result."""
        with self._policy() as policy:
            result = [work(self.player, policy) if self.player and policy else None]
        shared: T = broadcast_object_list(result)[0]
        return shared

    @contextmanager
    def _policy(self) -> Iterator[Policy | None]:
        limits = self._recipe.rollouts
        if not self.use_vllm:
            options: Any = self._args.gradient_checkpointing_kwargs
            with unwrap_model_for_generation(
                self.model_wrapped, self.accelerator, gradient_checkpointing_kwargs=options
            ) as model:
                yield LocalPolicy(model.eval(), limits.batch, limits.temperature, self.eos_token_ids)
            return
        if self._last_loaded_step != self.state.global_step:
            self.vllm_generation.sync_weights()  # type: ignore[no-untyped-call]
            self._last_loaded_step = self.state.global_step
        if not self.player:
            yield None
            return
        threads = ThreadPoolExecutor(self._recipe.sandboxes.at_once)
        try:
            yield VllmPolicy(self.vllm_generation.vllm_client, threads, limits.temperature, self.eos_token_ids)
        finally:
            threads.shutdown(wait=False)

    def _finished_steps(self) -> int:
        return self.state.global_step // self._recipe.loss.passes

    def _evaluate_policy(self) -> dict[str, float]:
        return self._on_main(lambda player, policy: player.evaluate(policy, self._groups))

    def begin(self) -> None:
        if self._recipe.evaluation and self.state.global_step == 0:
            self._publish(self._evaluate_policy())

    def end_update(self, control: Any) -> None:
        if self.state.global_step % self._recipe.loss.passes:
            return
        size, evaluation = self._recipe.rollouts.group, self._recipe.evaluation
        if self._recipe.rollouts.is_spent(self._groups):
            control.should_training_stop = control.should_save = True
        if evaluation and (
            control.should_training_stop
            or self._groups * size // evaluation.every > self._groups_before * size // evaluation.every
        ):
            self._report |= self._evaluate_policy()

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" not in logs:
            return  # TRL's summary of the run
        tokens, held, gap, entropy = self.accelerator.reduce(self._sums, "sum").tolist()
        self._sums = torch.zeros_like(self._sums)
        if tokens:
            logs |= {"held_share": held / tokens, "probability_gap": gap / tokens, "entropy": entropy / tokens}
        self._publish(logs | self._report)

    def _publish(self, metrics: dict[str, float]) -> None:
        metrics = {"step": self._finished_steps(), "rollouts": self._groups * self._recipe.rollouts.group} | metrics
        if self.player:
            self.player.publish(metrics)
        super().log(metrics)  # for the trackers of trl.report_to

    def seal_checkpoint(self) -> None:
        self.accelerator.wait_for_everyone()  # each process saves a part
        if self.player:
            checkpoint = Path(self._folder.path, f"checkpoint-{self.state.global_step}")
            self._folder.seal(checkpoint, self._finished_steps(), self._groups)

    def export(self, path: Path) -> None:
        # Training turned the cache off, and whoever serves the model wants it.
        self.accelerator.unwrap_model(self.model).config.use_cache = True
        self.save_model(str(path))

    def _send_telemetry(self) -> None:
        """TRL would tell the model hub about the run."""


class _Events(TrainerCallback):
    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._trainer.begin()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._trainer.end_update(control)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._trainer.seal_checkpoint()


def _rewards_come_from_tev(**_: Any) -> list[float | None]:
    raise AssertionError("TRL scored a rollout itself")
