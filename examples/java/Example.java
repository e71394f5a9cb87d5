import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * Adds vectors with a kernel of its own, and multiplies matrices, on every device. Run it with:
 *
 * <pre>java -cp /usr/share/java/jna.jar -Djna.library.path=build examples/java/Example.java</pre>
 */
public class Example {
  /** The part of polykern.h that this uses. A size_t is a long, as on every 64-bit system. */
  interface Polykern extends Library {
    int PK_F32 = 9;

    String pk_error();
    int pk_device_count(LongByReference count);
    int pk_device_at(long index, PointerByReference device);
    String pk_device_id(Pointer device);
    void pk_device_release(Pointer device);

    int pk_array_create(int type, long rank, long[] extents, PointerByReference array);
    int pk_array_write(Pointer array, float[] from, long bytes);
    int pk_array_read(Pointer array, float[] to, long bytes);
    long pk_array_bytes(Pointer array);
    void pk_array_release(Pointer array);

    int pk_program_build(Pointer device, String source, String options, PointerByReference program);
    void pk_program_release(Pointer program);
    int pk_kernel_create(Pointer program, String name, PointerByReference kernel);
    int pk_kernel_set_array(Pointer kernel, long index, Pointer array);
    int pk_kernel_launch(Pointer kernel, long rank, long[] global, long[] local);
    void pk_kernel_release(Pointer kernel);

    int pk_matmul(Pointer device, Pointer c, Pointer a, Pointer b, double alpha, double beta);
  }

  static final Polykern PK =
      Native.load("polykern-c", Polykern.class, Map.of(Library.OPTION_STRING_ENCODING, "UTF-8"));

  static final String SOURCE =
      "kernel void add(global const float* a, global const float* b, global float* sum) {"
      + "  const size_t i = get_global_id(0);"
      + "  sum[i] = a[i] + b[i];"
      + "}";

  static void check(int status) {
    if (status != 0) throw new IllegalStateException(PK.pk_error());
  }

  /** A handle that try-with-resources releases. */
  record Handle(Pointer pointer, Consumer<Pointer> release) implements AutoCloseable {
    static Handle of(ToIntFunction<PointerByReference> create, Consumer<Pointer> release) {
      PointerByReference result = new PointerByReference();
      check(create.applyAsInt(result));
      return new Handle(result.getValue(), release);
    }

    @Override
    public void close() {
      release.accept(pointer);
    }
  }

  static Handle zeros(long... extents) {
    return Handle.of(
        result -> PK.pk_array_create(Polykern.PK_F32, extents.length, extents, result), PK::pk_array_release);
  }

  static void write(Handle array, float[] values) {
    check(PK.pk_array_write(array.pointer, values, (long) Float.BYTES * values.length));
  }

  static float[] read(Handle array) {
    float[] values = new float[(int) (PK.pk_array_bytes(array.pointer) / Float.BYTES)];
    check(PK.pk_array_read(array.pointer, values, (long) Float.BYTES * values.length));
    return values;
  }

  static float[] add(Pointer device, float[] a, float[] b) {
    try (Handle program =
             Handle.of(result -> PK.pk_program_build(device, SOURCE, null, result), PK::pk_program_release);
        Handle kernel =
            Handle.of(result -> PK.pk_kernel_create(program.pointer, "add", result), PK::pk_kernel_release);
        Handle first = zeros(a.length); Handle second = zeros(a.length); Handle sum = zeros(a.length)) {
      write(first, a);
      write(second, b);
      check(PK.pk_kernel_set_array(kernel.pointer, 0, first.pointer));
      check(PK.pk_kernel_set_array(kernel.pointer, 1, second.pointer));
      check(PK.pk_kernel_set_array(kernel.pointer, 2, sum.pointer));
      check(PK.pk_kernel_launch(kernel.pointer, 1, new long[] {a.length}, null));
      return read(sum);
    }
  }

  static float[] multiply(Pointer device, float[] a, float[] b, int side) {
    try (Handle left = zeros(side, side); Handle right = zeros(side, side);
        Handle product = zeros(side, side)) {
      write(left, a);
      write(right, b);
      check(PK.pk_matmul(device, product.pointer, left.pointer, right.pointer, 1, 0));
      return read(product);
    }
  }

  public static void main(String[] arguments) {
    int side = 100;
    Random random = new Random(1);
    float[] a = new float[side * side];
    float[] b = new float[side * side];
    for (int i = 0; i < a.length; ++i) {
      a[i] = random.nextFloat();
      b[i] = random.nextFloat();
    }

    LongByReference count = new LongByReference();
    check(PK.pk_device_count(count));
    for (long index = 0; index < count.getValue(); ++index) {
      long which = index;
      try (Handle device = Handle.of(result -> PK.pk_device_at(which, result), PK::pk_device_release)) {
        String id = PK.pk_device_id(device.pointer);
        float[] sum = add(device.pointer, a, b);
        float[] product = multiply(device.pointer, a, b, side);
        for (int i = 0; i < a.length; ++i) {
          double expected = 0;
          for (int k = 0; k < side; ++k) expected += (double) a[i / side * side + k] * b[k * side + i % side];
          if (sum[i] != a[i] + b[i] || !(Math.abs(product[i] - expected) <= 1e-5 * expected))
            throw new AssertionError("element " + i + " is wrong on " + id);
        }
        System.out.println(id + ": the sum and the product are right");
      }
    }
  }
}
