"""The main loss, as training frameworks and home-made loops spell it. The lines are written."""

import pytest

from logtui.query.cluster.facts import facts_of
from tests.support import load

# Each is printed for steps S with the losses L; what follows the tab is printed once, at the end.
STYLES = [
    "step {S} loss {L}",
    "step {S}: loss={L}, lr=0.001",
    "Iteration {S}, loss = {L}",
    "Iteration {S}, Loss: {L}\tFinal loss: 9.1",
    "[1, {S}] loss: {L}\tAccuracy on the test images: 53 %",
    "loss: {L}  [ {S}/60000]\tTest Error: Accuracy: 45.1%, Avg loss: 9.1",
    "loss at step {S}: {L}",
    "Average loss at step {S}: {L}",
    "After {S} steps, the training loss is {L}",
    "Train Epoch: 1 [{S}/60000 (1%)]\\tLoss: {L}\tTest set: Average loss: 9.1, Accuracy: 98/100",
    "Epoch: [0][{S}/5005] Time 0.3 (0.4) Loss {L} (7.0) Acc@1 0.1 (0.2)\tTest: [0/196] Loss 9.1 (9.1)",
    "Epoch [{S}/90], Step [10/50], Loss: {L}",
    "Epoch {S}/90 - Train Loss: {L} - Val Loss: 9.1",
    "Epoch {S} | Train: loss {L}, acc 0.5 | Val: loss 9.1, acc 0.4",
    "Epoch {S}, Val Loss: 9.1, Train Loss: {L}",
    "epoch {S} train_acc 0.5 test_acc 0.4 loss {L}",
    "[GPU0] Epoch {S} | Batchsize: 32 | Steps: 64 | Loss {L}",
    "Rank 0: epoch {S}: tensor loss: tensor({L}, device='cuda:0', grad_fn=<NllLossBackward0>)",
    "{S}/90 [=====>....] - 3s 30ms/step - loss: {L} - accuracy: 0.9 - val_loss: 9.1",
    "{{'loss': {L}, 'learning_rate': 5e-05, 'epoch': 0.{S}}}"
    "\t{{'eval_loss': 9.1, 'epoch': 1.0}}\t{{'train_runtime': 8.0, 'train_loss': 9.2, 'epoch': 1.0}}",
    "{{'loss': '{L}', 'grad_norm': '1.2', 'epoch': '0.{S}'}}\t  train_loss = 9.2",
    " 10%|█ | {S}/900 [00:41<00:52,  1.20s/it]{{'loss': {L}, 'rewards/chosen': -0.1, 'epoch': 0.1}}",
    "{{'loss': {L}, 'token_acc': 0.5, 'global_step/max_steps': '{S}/900', 'elapsed_time': '1m 2s'}}",
    '{{"step": {S}, "train/loss": {L}, "train/aux_loss": 9.1, "val/loss": 9.2}}',
    '{{"current_steps": {S}, "total_steps": 900, "loss": {L}, "lr": 1e-05}}',
    "Epoch 3:  40%|##  | {S}/900 [00:41<00:52, 1.2it/s, v_num=1, train_loss_step={L},"
    " val_loss=9.1, train_loss_epoch=9.2]",
    "Epoch 0: :   1%| | {S}/900 [00:41<00:52, reduced_train_loss={L}, global_step={S}.0]",
    "Training epoch 0, iteration {S}/899 | lr: 1e-05 | global_step: {S} | reduced_train_loss: {L}",
    "Steps:  10%|█ | {S}/900 [00:41<00:52, 1.2it/s, lr=1e-5, step_loss={L}]",
    "1|{S}|Loss: {L}:  10%|█ | {S}/900 [00:41<00:52,  1.20s/it]",
    "Training Epoch: 1/3, step {S}/900 completed (loss: {L}):  10%|█ | 9/900"
    "\tEpoch 1: train_perplexity=2.1, train_epoch_loss=9.1, epoch time 81s",
    "iter {S}: loss {L}, time 31.20ms, mfu 9.10%\tstep 900: train loss 9.1, val loss 9.2",
    "Epoch 1 | iter {S} step {S} | loss train: {L}, val: 9.1 | iter time: 310.1 ms",
    "step {S}/900 | loss {L} (+nanz)| norm 1.2 (+nanz)| lr 1e-05 | 310 ms\tval loss 9.1",
    "[titan] 2026-01-02 03:04:05,678 - root - INFO - step: {S}  loss:  {L}  memory: 4GiB(5%)"
    "  tps: 5,120\t[titan] 2026-01-02 03:04:05,678 - root - INFO - validate step: 900  loss: 9.1",
    " [2026-01-02 03:04:05] iteration {S}/ 900 | load_balancing_loss: 9.1E+00 | lm loss: {L}E+00 |"
    " loss scale: 9.0 | number of nan iterations: 0 |"
    "\t validation loss at iteration 900 on test set | lm loss value: 9.1E+00 |",
    " iteration {S}/ 900 | lm loss {L}E+00 | sop loss 9.1E-01 | loss scale 9.0 |",
    " samples/sec: 9.1 | iteration {S}/ 900 | lm_loss: {L}E+00 | loss scale: 9.0 |"
    "\t validation results at iteration 900 | lm_loss value: 9.1E+00 |",
    "iteration: {S} / 900 | consumed_tokens: 4.1M | tokens_per_sec: 91K | lm_loss: {L} | lr: 0.1",
    "[step={S}/900]\n    train/ZLoss=9.1\n    train/CrossEntropyLoss={L}\n    train/Perplexity=9.2",
    "[batch={S}/900]:\n\\t Train loss/train/total: {L}\n\\t Train metrics/train/Perplexity: 9.1",
    "completed step: {S}, seconds: 1.2, TFLOP/s/device: 91.0, total_weights: 4096, loss: {L}",
    "2026-01-02 03:04:05 | INFO | train_inner | epoch 001: {S} / 900 loss={L}, nll_loss=9.1,"
    " loss_scale=8\t2026-01-02 03:04:05 | INFO | valid | epoch 001 | valid on 'valid' subset | loss 9.1",
    "[01/02 03:04:05 d2.utils.events]:  eta: 1:02:03  iter: {S}  total_loss: {L}  loss_cls: 9.1",
    "Epoch: [0]  [{S}/900]  eta: 0:01:02  class_error: 9.1  loss: {L} (9.2)  loss_ce: 9.3 (9.4)",
    "Train Epoch: 0 [{S}/900 (1%)] Data (t): 0.1 Contrastive_loss: 9.1 (9.2) Loss: {L} (9.3)",
    "Train: 0 [{S}/900 (  4%)]  Loss: {L} (9.1)  Time: 0.3s, 910.1/s\tTest (EMA): [0/48] Loss: 9.2",
    "Epoch 1, batch {S}, loss[loss={L}, simple_loss=9.1, over 7 frames. ], tot_loss[loss=9.2]",
    "[oak] 2026-01-02 03:04:05,678 (trainer:7) INFO: 1epoch:train:1-{S}batch: loss_ctc=9.1, loss={L}",
    "[Train][Epoch 1/9][Iter: {S}/900]lr: 0.1, CELoss: 9.1, loss: {L}, batch_cost: 0.2s",
    "step:{S} - train/loss:{L} - train/lr(1e-3):0.01\tstep:900 - val/loss:9.1",
    "INFO:tensorflow:loss = {L}, step = {S} (1.2 sec)\tINFO:tensorflow:Loss for final step: 9.1.",
    "DLL 2026-01-02 03:04:05.678 - Training Epoch: 0 Training Iteration: {S}"
    "  average_loss : 9.1  step_loss : {L}  learning_rate : 0.1",
    "(step={S:07}) Train Loss: {L}, Train Steps/Sec: 2.10",
    "| epoch 1 | {S}/ 900 batches | lr 5.00 | ms/batch 31.2 | loss {L} | ppl 91.0"
    "\t| end of epoch 1 | time: 91s | valid loss 9.1 | valid ppl 92.0",
    "Epoch {S} Training Loss:{L} Validation Loss:9.1\tBest loss: 9.2",
    "[Epoch {S}] TrainLoss={L} ValLoss=9.1",
    "epoch={S} mse_loss={L}\tsaved epoch=3-loss=9.1.ckpt",
    "\x1b[32mstep {S}\x1b[0m loss: \x1b[1m{L}\x1b[0m",
    "Step {S}, Loss (train): {L}, Loss (val): 9.1",
    "step {S}: kl loss=9.1, recon loss=9.2, total loss={L}",
    "step {S} took 310 ms loss: {L}",
    "step {S} at 910 tokens/s loss {L}",
    "Epoch {S} finished. Average training loss: {L}",
    "epoch {S} - Loss: {L} - Time: 3.1s\tTraining finished with best validation loss: 9.1",
    "Epoch {S}/90 Loss=[{L}] LR=[0.1]",
    "Batch {S}/900 Loss:{L} Acc:91.0%\tValidating batch 1/9 Loss:9.1",
    "global_step={S}, loss/total={L}, loss/l1=9.1",
    "step {S} | train_loss_avg {L} | tok/s 910",
    "Epoch {S}\ntrain Loss: {L} Acc: 0.7\nval Loss: 9.1 Acc: 0.9",
    "[2026-01-02 03:04:05,678][train_and_eval][INFO] - step {S} loss {L}",
    "test.py:88 INFO step {S} loss {L}",
    "Epoch: [3]  [{S}/900]  lr: 0.1  loss: {L} (9.1)  time: 0.3\t* Acc@1 76.1 Acc@5 92.9 loss 9.2",
    "{{'loss': {L}, 'grad_norm': 1.2, 'learning_rate': 0.1}}\twandb:   loss 9.1",
    "epoch 1 step {S} loss {L}\tepoch 1 is done, loss 9.1",
    "the loss for step {S} is {L}",
    "Loss after epoch {S}: {L}",
    "it={S} avgloss={L} valloss=9.1",
    "[Epoch {S}] TrainLoss={L} ValLoss=9.1 VLoss=9.2",
    "dev-1  | step {S} loss {L}",
]
LOSSES = {10: "3.25", 20: "2.75", 30: "4.5", 40: "1.125"}


@pytest.mark.parametrize("style", STYLES)
def test_the_main_loss(style):
    line, *ending = (part.replace("\\t", "\t") for part in style.split("\t"))
    rows = [line.format(S=step, L=loss) for step, loss in LOSSES.items()]
    facts = facts_of(load("\n".join([*rows, *(row.format() for row in ending), ""]).encode()))
    loss = facts.metrics[0]
    assert (loss.name, loss.first, loss.last, loss.high, len(loss)) == ("loss", 3.25, 1.125, 4.5, 4)
    assert facts.anomalies == ()


@pytest.mark.parametrize("style", [style for style in STYLES if "E+00" not in style])
def test_its_first_nan(style):
    line = style.split("\t")[0].replace("\\t", "\t")
    losses = LOSSES | {50: "nan", 60: "nan"}
    log = load("".join(line.format(S=s, L=loss) + "\n" for s, loss in losses.items()).encode())
    facts = facts_of(log)
    (nan,) = facts.anomalies
    before = [text for text in log.lines.texts(0, nan.line + 1) if "nan" in text]
    assert (nan.kind, facts.metrics[0].last) == ("nan", 1.125)
    assert nan.line // (line.count("\n") + 1) == 4
    assert before[-1] == log.lines.text(nan.line)


@pytest.mark.parametrize(
    "text",
    [
        "    total_loss = 0\n    best_loss = inf\n",
        "  loss_scale ........ 4096\n  min_loss_scale .... 1.0\n",
        "Namespace(amp=True, resume=None, loss=0.5, fp16=False, epochs=3)\n" * 2,
        "4 packets transmitted, 4 received, 0% packet loss, time 3004ms\n" * 2,
        "Step 1/4 : FROM python:3\nStep 2/4 : ENV RETRIES=3\n",
        "OVERFLOW! Skipping step. Attempted loss scale: 65536, reducing to 32768\n" * 2,
    ],
)
def test_what_is_no_loss(text):
    facts = facts_of(load(text.encode()))
    assert (facts.metrics, facts.anomalies) == ((), ())


def test_a_bar_that_is_redrawn_on_one_line_and_followed_by_another():
    training = (f"Training: {n}/5000 [loss={5001 - n}.5]" for n in range(1, 5001))
    evaluation = (f"Validation: {n}/77 [loss=9]" for n in range(77))
    loss = facts_of(load("\r".join([*training, *evaluation, "\n"]).encode())).metrics[0]
    assert (loss.first, loss.last) == (5000.5, 1.5)
    assert 100 < len(loss) < 300
