import org.offload4j.*;

void main() {
    float[] a = {1, 2, 3};
    float[] b = new float[a.length];
    try (var offload = Offload.open(); var queue = offload.defaultDevice().newQueue()) {
        queue.forEach(a.length, i -> b[i] = a[i] * a[i]);
    }
    IO.println(Arrays.toString(b));
}
