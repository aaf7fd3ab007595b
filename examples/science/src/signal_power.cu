// The mean square of each channel's samples, with one thread for each channel.
//
// @kforge signal_power
//   in     samples[channels][length]
//   out    power[channels]
//   shape  channels=16384 length=4096
//   launch grid=(cdiv(channels, 256)) block=(256)
__global__ void signal_power(const float *samples, float *power, int channels, int length)
{
    int channel = blockIdx.x * blockDim.x + threadIdx.x;
    if (channel < channels) {
        float sum = 0;
        for (int t = 0; t < length; t++) {
            float sample = samples[channel * length + t];
            sum += sample * sample;
        }
        power[channel] = sum / length;
    }
}
