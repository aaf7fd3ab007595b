// The GPU half of the program. Times are between CUDA events, with the L2 cache overwritten first.
#include "kforge_kernels.h"
#include "measure.h"

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <string>
#include <vector>

void softmax_naive(const float *x, float *y, int rows, int cols, cudaStream_t stream);
void layer_norm_naive(const float *x, const float *weight, const float *bias, float *y, int rows,
                      int cols, cudaStream_t stream);

namespace
{

constexpr int RUNS = 41;

void check(int status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(cudaError_t(status)));
        exit(EXIT_FAILURE);
    }
}

// Random floats in the device's memory.
struct Floats {
    float *data = nullptr;
    size_t count;

    explicit Floats(size_t count) : count(count)
    {
        float *values = random_floats(count);
        check(cudaMalloc(&data, bytes()));
        check(cudaMemcpy(data, values, bytes(), cudaMemcpyHostToDevice));
        free(values);
    }
    Floats(const Floats &) = delete;
    ~Floats()
    {
        cudaFree(data);
    }

    size_t bytes() const
    {
        return count * sizeof(float);
    }
    std::vector<float> download() const
    {
        std::vector<float> values(count);
        check(cudaMemcpy(values.data(), data, bytes(), cudaMemcpyDeviceToHost));
        return values;
    }
};

template <typename Call> double time_ms(Call call)
{
    int l2_bytes;
    check(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0));
    Floats filler(4 * size_t(l2_bytes) / sizeof(float));
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));

    double times[RUNS];
    for (double &time : times) {
        check(cudaMemsetAsync(filler.data, 0, filler.bytes()));
        check(cudaEventRecord(start));
        call();
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaGetLastError());
        float elapsed;
        check(cudaEventElapsedTime(&elapsed, start, stop));
        time = elapsed;
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    return median(times, RUNS);
}

bool compare(const char *kernel, int rows, int cols, const char *note, double reference_ms,
             double tuned_ms, const Floats &got, const Floats &want)
{
    std::string sizes = std::to_string(rows) + "x" + std::to_string(cols) + note;
    return print_result(kernel, sizes.c_str(), reference_ms, tuned_ms,
                        relative_error(got.download().data(), want.download().data(), want.count));
}

bool run_softmax(int rows, int cols, const char *note)
{
    Floats x(size_t(rows) * cols), want(x.count), got(x.count);
    double reference_ms = time_ms([&] { softmax_naive(x.data, want.data, rows, cols, 0); });
    double tuned_ms = time_ms([&] { check(kf_softmax(x.data, got.data, rows, cols, 0)); });
    bool right = compare("softmax", rows, cols, note, reference_ms, tuned_ms, got, want);

    // No softmax can be much faster than reading x and writing y.
    double copy_ms = time_ms(
        [&] { check(cudaMemcpyAsync(got.data, x.data, x.bytes(), cudaMemcpyDeviceToDevice)); });
    printf("  a device copy of the same bytes takes %.3f ms; kforge's softmax %.2f times that\n",
           copy_ms, tuned_ms / copy_ms);
    return right;
}

bool run_layer_norm(int rows, int cols, const char *note)
{
    Floats x(size_t(rows) * cols), weight(cols), bias(cols), want(x.count), got(x.count);
    double reference_ms = time_ms(
        [&] { layer_norm_naive(x.data, weight.data, bias.data, want.data, rows, cols, 0); });
    double tuned_ms = time_ms(
        [&] { check(kf_layer_norm(x.data, weight.data, bias.data, got.data, rows, cols, 0)); });
    return compare("layer_norm", rows, cols, note, reference_ms, tuned_ms, got, want);
}

} // namespace

bool run_on_gpu(void)
{
    cudaDeviceProp device;
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
        puts("softmax and layer_norm are compiled and linked, but there is no GPU to run them on.");
        return true;
    }
    printf("On the %s:\n", device.name);
    bool right = run_softmax(4096, 65536, "");
    right &= run_softmax(1000, 3001, " (not tuned)");
    right &= run_layer_norm(16, 64 * 256 * 256, "");
    right &= run_layer_norm(1000, 3001, " (not tuned)");
    return right;
}
