package io.skipcast.broker.internal.mqtt.transport;

/** Why an HTTP request is not served, or its stream ends. The message is for the client. */
public final class HttpRefusal extends RuntimeException {
    public static final int BAD_REQUEST = 400;
    public static final int UNAUTHORIZED = 401;
    public static final int FORBIDDEN = 403;
    public static final int WRONG_METHOD = 405;
    public static final int TOO_LARGE = 413;
    public static final int OVER_QUOTA = 429;
    public static final int UNAVAILABLE = 503;

    private static final long serialVersionUID = 1;

    private final int status;

    public HttpRefusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    public static HttpRefusal badRequest(String message) {
        return new HttpRefusal(BAD_REQUEST, message);
    }

    /** A client is not told what was wrong with its credentials. */
    public static HttpRefusal unauthorized() {
        return new HttpRefusal(UNAUTHORIZED, "the credentials are missing, wrong or expired");
    }

    public int status() {
        return status;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    /** Whether the same request may succeed later. */
    public boolean isTemporary() {
        return status == OVER_QUOTA || status == UNAVAILABLE;
    }
}
