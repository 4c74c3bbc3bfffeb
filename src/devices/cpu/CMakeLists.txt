nnferry_layer(devices/cpu USES nnferry_runtime)
