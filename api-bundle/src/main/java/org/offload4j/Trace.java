package org.offload4j;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A recording of every owner's calls, the work on each queue and the backends' lifecycle steps. It keeps the latest
 * 100,000 events.
 */
@ProviderType
public interface Trace extends AutoCloseable {

    /**
     * Writes what has been recorded, in the JSON format that Perfetto and Chrome's trace viewer open. Work that is still
     * running is left out. This works before and after {@link #close}.
     *
     * @return the number of events written
     * @throws OffloadException with {@link ErrorCode#IO} if the file cannot be written
     */
    int save(Path file);

    /** Stops recording. */
    @Override
    void close();
}
