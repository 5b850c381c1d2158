package io.skipcast.client;

import com.hivemq.client.mqtt.exceptions.MqttClientStateException;
import com.hivemq.client.mqtt.exceptions.MqttSessionExpiredException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5MessageException;
import com.hivemq.client.mqtt.mqtt5.message.Mqtt5ReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5Disconnect;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAck;
import com.hivemq.client.mqtt.mqtt5.message.publish.pubrec.Mqtt5PubRec;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import io.skipcast.client.ClientException.Reason;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Reads the library's exceptions. */
final class Failures {
    private static final int USE_ANOTHER_SERVER = 0x9C;
    private static final int SERVER_MOVED = 0x9D;
    private static final String GAP = "gap: ";

    private Failures() {}

    /** The Server Reference, if the failure is a redirect. */
    static Optional<String> reference(Throwable failure) {
        Mqtt5ReasonCode code = code(failure);
        if (code == null || (code.getCode() != USE_ANOTHER_SERVER && code.getCode() != SERVER_MOVED)) {
            return Optional.empty();
        }
        Object packet = packet(failure);
        if (packet instanceof Mqtt5ConnAck connAck) {
            return connAck.getServerReference().map(Object::toString);
        }
        return packet instanceof Mqtt5Disconnect disconnect
                ? disconnect.getServerReference().map(Object::toString)
                : Optional.empty();
    }

    /** What is missing, if the broker ended the connection because a subscription with a cursor met a gap. */
    static Optional<String> gap(Throwable failure) {
        return packet(failure) instanceof Mqtt5Disconnect
                ? reasonString(failure).flatMap(Failures::gap)
                : Optional.empty();
    }

    static Optional<String> gap(String reasonString) {
        return reasonString.startsWith(GAP) ? Optional.of(reasonString.substring(GAP.length())) : Optional.empty();
    }

    /** @param what the start of the message, such as "cannot publish to a/b" */
    static ClientException explain(String what, Throwable thrown) {
        Throwable failure = unwrap(thrown);
        if (failure instanceof ClientException known) {
            return known;
        }
        // The session outlasts reconnections, so these mean that there will be no more.
        if (failure instanceof CancellationException
                || failure instanceof MqttClientStateException
                || failure instanceof MqttSessionExpiredException) {
            return closed(what);
        }
        Mqtt5ReasonCode code = code(failure);
        if (code != null) {
            String words = code.toString().toLowerCase(Locale.ROOT).replace('_', ' ');
            String detail = reasonString(failure).map(text -> " (" + text + ")").orElse("");
            return new ClientException(reason(code.getCode()), what + ": " + words + detail, failure);
        }
        Throwable root = failure;
        while (root.getCause() != null && !(root instanceof SSLHandshakeException)) {
            root = root.getCause();
        }
        Reason reason = root instanceof SSLHandshakeException ? Reason.NOT_AUTHORIZED : Reason.UNAVAILABLE;
        String words =
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        return new ClientException(reason, what + ": " + words, failure);
    }

    static ClientException closed(String what) {
        return new ClientException(Reason.CLOSED, what + ": the client is closed", null);
    }

    static Throwable unwrap(Throwable thrown) {
        return thrown instanceof CompletionException ? Objects.requireNonNullElse(thrown.getCause(), thrown) : thrown;
    }

    /** The codes are those of MQTT 5, section 2.4. */
    private static Reason reason(int code) {
        return switch (code) {
            case 0x86, 0x87, 0x8A, 0x8C -> Reason.NOT_AUTHORIZED;
            case 0x8E -> Reason.TAKEN_OVER;
            case 0x95 -> Reason.TOO_LARGE;
            case 0x81, 0x83, 0x84, 0x85, 0x8F, 0x90, 0x97, 0x99, 0x9A, 0x9B, 0x9E, 0xA2 -> Reason.REFUSED;
            default -> Reason.UNAVAILABLE;
        };
    }

    private static @Nullable Object packet(Throwable failure) {
        return failure instanceof Mqtt5MessageException answer ? answer.getMqttMessage() : null;
    }

    private static Optional<String> reasonString(Throwable failure) {
        Object packet = packet(failure);
        Optional<?> text = Optional.empty();
        if (packet instanceof Mqtt5ConnAck connAck) {
            text = connAck.getReasonString();
        } else if (packet instanceof Mqtt5Disconnect disconnect) {
            text = disconnect.getReasonString();
        } else if (packet instanceof Mqtt5PubAck pubAck) {
            text = pubAck.getReasonString();
        } else if (packet instanceof Mqtt5PubRec pubRec) {
            text = pubRec.getReasonString();
        } else if (packet instanceof Mqtt5SubAck subAck) {
            text = subAck.getReasonString();
        }
        return text.map(Object::toString);
    }

    private static @Nullable Mqtt5ReasonCode code(Throwable failure) {
        Object packet = packet(failure);
        if (packet instanceof Mqtt5ConnAck connAck) {
            return connAck.getReasonCode();
        } else if (packet instanceof Mqtt5Disconnect disconnect) {
            // With a cause, it is the library that hung up, and the cause says more than the code.
            return failure.getCause() == null ? disconnect.getReasonCode() : null;
        } else if (packet instanceof Mqtt5PubAck pubAck) {
            return pubAck.getReasonCode();
        } else if (packet instanceof Mqtt5PubRec pubRec) {
            return pubRec.getReasonCode();
        } else if (packet instanceof Mqtt5SubAck subAck) {
            return subAck.getReasonCodes().get(0);
        } else if (packet instanceof Mqtt5UnsubAck unsubAck) {
            return unsubAck.getReasonCodes().get(0);
        }
        return null;
    }
}
