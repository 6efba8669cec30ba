package dev.kneecap.jmh.kernels.ggml;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.kneecap.kernels.Precision;
import dev.kneecap.kernels.product.GgmlMatrix;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A ggml CPU backend with its thread pool, and the tensors and graphs made on it. Sizes are in ggml's order, the
 * fastest-moving first. Nothing is freed, since a timed JVM makes one and then ends.
 */
public final class Ggml {
    /** For descriptions of tensors and graphs, not their data. Pages that are never touched cost nothing. */
    private static final long CONTEXT_BYTES = 512L << 20;

    private static final long GRAPH_NODES = 64;

    /** More than a {@code ggml_threadpool_params}, which ggml fills in. */
    private static final int POOL_PARAMETER_BYTES = 4096;

    private static final MemoryLayout INIT_PARAMETERS =
            MemoryLayout.structLayout(JAVA_LONG, ADDRESS, JAVA_BOOLEAN, MemoryLayout.paddingLayout(7));

    private final GgmlLibrary library;
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment context;
    private final MemorySegment backend;
    private final MemorySegment plainMemory;
    private final List<MemorySegment> repackingMemories = new ArrayList<>();
    private final MethodHandle compute;
    private boolean repacked;

    public Ggml(Path folder, int threads) {
        library = new GgmlLibrary(folder);
        MemorySegment parameters = arena.allocate(INIT_PARAMETERS);
        parameters.set(JAVA_LONG, 0, CONTEXT_BYTES);
        parameters.set(JAVA_BOOLEAN, 2L * Long.BYTES, true);
        context = (MemorySegment) GgmlLibrary.invoke(
                library.link("ggml_init", FunctionDescriptor.of(ADDRESS, INIT_PARAMETERS)), parameters);
        backend = library.pointer("ggml_backend_cpu_init");
        plainMemory = library.pointer("ggml_backend_cpu_buffer_type");
        compute = library.link("ggml_backend_graph_compute", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS));

        // Without a lasting pool, ggml would start its threads again for every graph.
        MemorySegment pool = arena.allocate(POOL_PARAMETER_BYTES, Long.BYTES);
        library.run("ggml_threadpool_params_init", pool, threads);
        library.run("ggml_backend_cpu_set_n_threads", backend, threads);
        library.run("ggml_backend_cpu_set_threadpool", backend, library.pointer("ggml_threadpool_new", pool));
        findRepackingMemories();
    }

    @SuppressWarnings("restricted")
    private void findRepackingMemories() {
        MemorySegment function = library.pointer(
                "ggml_backend_reg_get_proc_address",
                library.pointer("ggml_backend_cpu_reg"),
                arena.allocateFrom("ggml_backend_dev_get_extra_bufts"));
        var list = (MemorySegment) GgmlLibrary.invoke(
                GgmlLibrary.link(function, FunctionDescriptor.of(ADDRESS, ADDRESS)),
                library.pointer("ggml_backend_get_device", backend));
        MemorySegment untilNull = list.reinterpret(Long.MAX_VALUE);
        for (int i = 0; untilNull.getAtIndex(ADDRESS, i).address() != 0; i++) {
            repackingMemories.add(untilNull.getAtIndex(ADDRESS, i));
        }
    }

    /** Such as {@code ggml-haswell repacked}. */
    public String codePath() {
        return "ggml-" + library.build() + (repacked ? " repacked" : "");
    }

    /** Adds {@code ggml_NAME(context, arguments...)} to the tensors. See {@link GgmlLibrary#pointer} for the types. */
    public MemorySegment op(String name, Object... arguments) {
        return library.pointer(
                "ggml_" + name,
                Stream.concat(Stream.of(context), Stream.of(arguments)).toArray());
    }

    /** A tensor of up to four dimensions, with a copy of this data. */
    public MemorySegment tensor(Precision precision, MemorySegment data, long... sizes) {
        return filled(placed(describe(type(precision), sizes), plainMemory), data);
    }

    public MemorySegment integers(int[] values) {
        int i32 = 26;
        return filled(placed(describe(i32, values.length), plainMemory), arena.allocateFrom(JAVA_INT, values));
    }

    /** Weights, in a repacked layout if the backend has one for them, which is how llama.cpp loads a model. */
    public MemorySegment weights(GgmlMatrix matrix) {
        MemorySegment row = describe(type(Precision.F32), matrix.inputs());
        for (MemorySegment memory : repackingMemories) {
            MemorySegment tensor =
                    placed(describe(type(matrix.precision()), matrix.inputs(), matrix.outputs()), memory);
            if ((boolean) library.call(JAVA_BOOLEAN, "ggml_backend_supports_op", backend, op("mul_mat", tensor, row))) {
                repacked = true;
                return filled(tensor, matrix.bytes());
            }
        }
        return tensor(matrix.precision(), matrix.bytes(), matrix.inputs(), matrix.outputs());
    }

    /** The numbers of {@code enum ggml_type}. */
    private static int type(Precision precision) {
        return switch (precision) {
            case F32 -> 0;
            case F16 -> 1;
            case Q4_0 -> 2;
            case Q8_0 -> 8;
            case BF16 -> 30;
        };
    }

    private MemorySegment describe(int type, long... sizes) {
        return op("new_tensor", type, sizes.length, arena.allocateFrom(JAVA_LONG, sizes));
    }

    private MemorySegment placed(MemorySegment tensor, MemorySegment memory) {
        Object bytes = library.call(JAVA_LONG, "ggml_backend_buft_get_alloc_size", memory, tensor);
        MemorySegment buffer = library.pointer("ggml_backend_buft_alloc_buffer", memory, bytes);
        library.run(
                "ggml_backend_tensor_alloc", buffer, tensor, library.pointer("ggml_backend_buffer_get_base", buffer));
        return tensor;
    }

    private MemorySegment filled(MemorySegment tensor, MemorySegment data) {
        library.run("ggml_backend_tensor_set", tensor, data, 0L, data.byteSize());
        return tensor;
    }

    /** A graph for each copy of the operands, all sharing their working memory. Each list ends with the result. */
    public Graphs graphs(int copies, IntFunction<List<MemorySegment>> steps) {
        return new Graphs(copies, steps);
    }

    /** See {@link #graphs}. */
    public final class Graphs {
        private final MemorySegment[] graphs;
        private final MemorySegment output;

        @SuppressWarnings("restricted")
        private Graphs(int copies, IntFunction<List<MemorySegment>> steps) {
            graphs = new MemorySegment[copies];
            MemorySegment allocator = library.pointer("ggml_gallocr_new", plainMemory);
            MemorySegment result = MemorySegment.NULL;
            for (int copy = 0; copy < copies; copy++) {
                graphs[copy] = op("new_graph_custom", GRAPH_NODES, false);
                for (MemorySegment step : steps.apply(copy)) {
                    library.run("ggml_build_forward_expand", graphs[copy], step);
                    result = step;
                }
                if (!(boolean) library.call(JAVA_BOOLEAN, "ggml_gallocr_alloc_graph", allocator, graphs[copy])) {
                    throw new IllegalStateException("ggml has no memory for its graph");
                }
            }
            output = library.pointer("ggml_get_data", result)
                    .reinterpret((long) library.call(JAVA_LONG, "ggml_nbytes", result));
        }

        public void compute(int copy) {
            int status;
            try {
                status = (int) compute.invokeExact(backend, graphs[copy]);
            } catch (Throwable e) {
                throw new IllegalStateException("a call into ggml failed: " + e, e);
            }
            if (status != 0) {
                throw new IllegalStateException("ggml's graph ended with status " + status);
            }
        }

        public MemorySegment output() {
            return output;
        }
    }
}
