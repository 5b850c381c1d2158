package io.skipcast.wire;

/** Bytes from a link or a journal that do not follow the format. */
public final class MalformedException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public MalformedException(String message) {
        super(message);
    }
}
