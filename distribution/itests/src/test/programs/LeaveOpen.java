import org.offload4j.*;

/** Exits with live and cached buffers on the default device. */
void main() {
    var device = Offload.open().defaultDevice();
    device.newQueue().upload(new int[100]);
    device.allocate(8 << 20).close();
}
