#pragma once

// The function that the choice ACTIVATION names. `slope` is for the negative side.
template <typename Real> __device__ __forceinline__ Real activate(Real x, Real slope = 0)
{
    enum { NONE, RELU, GELU, GELU_TANH, SILU, SIGMOID, TANH, LEAKY_RELU, ELU, SOFTPLUS };
    constexpr Real HALF = 0.5, ROOT_OF_HALF = 0.70710678118654752;
    constexpr Real LINEAR = 0.79788456080286536, CUBIC = 0.044715;
    switch (ACTIVATION) {
    case RELU:
        return x > 0 ? x : 0;
    case GELU:
        return HALF * x * (1 + erf(ROOT_OF_HALF * x));
    case GELU_TANH:
        return HALF * x * (1 + tanh(LINEAR * (x + CUBIC * x * x * x)));
    case SILU:
        return x / (1 + exp(-x));
    case SIGMOID:
        return 1 / (1 + exp(-x));
    case TANH:
        return tanh(x);
    case LEAKY_RELU:
        return x > 0 ? x : slope * x;
    case ELU:
        return x > 0 ? x : slope * expm1(x);
    case SOFTPLUS:
        return (x > 0 ? x : 0) + log1p(exp(-fabs(x)));
    default:
        return x;
    }
}
