package dev.kneecap.kernels.cuda.driver;

/** The driver, a GPU or the compiled kernels are missing, or a driver call failed. */
public final class CudaException extends IllegalStateException {
    CudaException(String message) {
        super(message);
    }
}
