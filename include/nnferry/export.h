#pragma once

// Marks what libnnferry.so exports. All else in it is hidden.
#define NNFERRY_API __attribute__((visibility("default")))
