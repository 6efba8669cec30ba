package dev.kneecap.jmh.kernels.cuda;

import dev.kneecap.kernels.cuda.driver.DeviceBuffer;
import java.util.function.IntConsumer;

/**
 * A problem on the device, ready to run.
 *
 * @param call launches it on one copy of the operands; every copy gives the same output
 * @param reveal follows a checked call, to bring into the output what the kernel wrote elsewhere
 */
record Launches(IntConsumer call, Runnable reveal, DeviceBuffer output) {
    Launches(IntConsumer call, DeviceBuffer output) {
        this(call, () -> {}, output);
    }
}
