// RUN: -quant-insert-quantized-functions='quantization-method=drq target-opset=UNIFORM_QUANTIZED'

module {}
