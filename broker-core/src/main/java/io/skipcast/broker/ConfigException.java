package io.skipcast.broker;

/** A setting is wrong. The message is one line that says where it was given and how to mend it. */
public final class ConfigException extends BrokerException {
    private static final long serialVersionUID = 1;

    public ConfigException(String message) {
        super(message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " "));
    }
}
