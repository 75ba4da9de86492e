package org.offload4j.runtime.image;

/** Says what is wrong with an image, for the caller to add which image it is. */
final class BadImageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    BadImageException(String problem) {
        super(problem);
    }
}
