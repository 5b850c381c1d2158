package io.skipcast.broker;

import org.jspecify.annotations.Nullable;

/** An expected failure, such as a busy port. The message is one line, fit to show to an operator. */
public class BrokerException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BrokerException(String message) {
        super(message);
    }

    public BrokerException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
