package dev.kneecap.kernels.cuda.driver;

import java.util.Objects;

/** A range of GPU memory, which lives until its {@link CudaDevice} is closed. */
public record DeviceBuffer(long address, long bytes) {
    /** The null pointer, for an operand that may be absent. */
    public static final DeviceBuffer NONE = new DeviceBuffer(0, 0);

    /** The kernels move this many bytes at a time. */
    private static final int ALIGNMENT = 16;

    public DeviceBuffer slice(long offset, long length) {
        Objects.checkFromIndexSize(offset, length, bytes);
        return new DeviceBuffer(address + offset, length);
    }

    /** Itself, if a kernel can take it as this many 16-bit elements. */
    public DeviceBuffer halves(String what, long count) {
        if (bytes != count * Short.BYTES) {
            throw new IllegalArgumentException(what + " must be " + count * Short.BYTES + " bytes, not " + bytes);
        }
        if (address % ALIGNMENT != 0) {
            throw new IllegalArgumentException(what + " must start at a multiple of " + ALIGNMENT + " bytes");
        }
        return this;
    }

    /** Itself, if it shares no byte with an input that other blocks may still be reading. */
    public DeviceBuffer apartFrom(DeviceBuffer input) {
        if (address < input.address + input.bytes && input.address < address + bytes) {
            throw new IllegalArgumentException("this kernel's output cannot overlap its input");
        }
        return this;
    }
}
