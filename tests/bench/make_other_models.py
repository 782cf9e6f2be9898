"""Export small models of architectures that the benchmark lacks, to try the rules on graphs they were not made for.

usage: make_other_models.py OUT_DIR [NAME ...]
"""

from collections.abc import Callable

import timm
import torch
import torchvision
import transformers as hf
from make_models import FirstOutput, Spec, causal_mask, main, text, vision

WIDTH = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 128}


class Recurrent(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.front = torch.nn.Sequential(torch.nn.Conv1d(8, 16, 3, padding=1), torch.nn.BatchNorm1d(16))
        self.lstm = torch.nn.LSTM(16, 16, 2, bidirectional=True, batch_first=True)
        self.head = torch.nn.Linear(32, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.lstm(self.front(x).transpose(1, 2))[0]).log_softmax(-1)


class Segmenter(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.model = torchvision.models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.model(image)["out"]


def any_image(module: torch.nn.Module, opset: int) -> Spec:
    sizes = {"image": {0: "batch", 2: "height", 3: "width"}}
    return Spec(module, {"image": torch.randn(2, 3, 64, 64)}, sizes, opset)


def qwen(opset: int, dynamo: bool) -> Spec:
    hf.models.qwen2.modeling_qwen2.create_causal_mask = causal_mask
    return text(
        hf.Qwen2Model(hf.Qwen2Config(vocab_size=1000, num_key_value_heads=2, use_cache=False, **WIDTH)),
        opset=opset,
        dynamo=dynamo,
    )


def speech() -> Spec:
    config = hf.Wav2Vec2Config(conv_dim=[32] * 7, attn_implementation="eager", **WIDTH)
    model = FirstOutput(hf.Wav2Vec2Model(config), ["input_values"])
    return Spec(model, {"input_values": torch.randn(2, 4000)}, {"input_values": {0: "batch"}}, opset=14)


MODELS: dict[str, Callable[[], Spec]] = {
    "convnext": lambda: vision(timm.create_model("convnext_atto"), side=64, batch=True),
    "densenet": lambda: vision(torchvision.models.DenseNet(8, (2, 3, 3, 2), 16), side=64, opset=11),
    "mobilevit": lambda: vision(timm.create_model("mobilevit_xxs"), side=128, batch=True, opset=14),
    "segmenter": lambda: any_image(Segmenter(), opset=13),
    "recurrent": lambda: Spec(Recurrent(), {"x": torch.randn(2, 8, 12)}, {"x": {0: "batch"}}, opset=14),
    "wav2vec2": speech,
    "deberta": lambda: text(hf.DebertaV2Model(hf.DebertaV2Config(vocab_size=1000, relative_attention=True, **WIDTH))),
    "t5_encoder": lambda: text(hf.T5EncoderModel(hf.T5Config(1000, 64, 16, 128, 2, num_heads=4)), opset=13),
    "distilbert": lambda: text(hf.DistilBertModel(hf.DistilBertConfig(1000, n_layers=2, n_heads=4, dim=64))),
    "qwen": lambda: qwen(opset=17, dynamo=False),
    "qwen_dynamo": lambda: qwen(opset=20, dynamo=True),
}

if __name__ == "__main__":
    main(MODELS)
