"""Makes cases of small .tflite models, and runs them in LiteRT and in nnferry."""
