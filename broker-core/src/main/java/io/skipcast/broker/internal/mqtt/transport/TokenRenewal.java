package io.skipcast.broker.internal.mqtt.transport;

import io.skipcast.broker.internal.concurrent.RateLimit;
import io.skipcast.broker.internal.mqtt.codec.PacketEncoder;
import io.skipcast.broker.internal.mqtt.codec.Reason;
import io.skipcast.broker.internal.mqtt.codec.Violation;
import io.skipcast.broker.internal.security.gate.Admission;
import io.skipcast.broker.internal.security.gate.Login;
import io.skipcast.node.stats.Count;
import io.skipcast.node.stats.Denial;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a connection's new token, from a PUBLISH or an AUTH. Its later packets wait, and meet the new rights. */
final class TokenRenewal {
    static final String TOPIC = "$skipcast/token";

    private static final Admission FAILED = new Admission.Refused(Denial.UNAVAILABLE, "the check of its token failed");

    /** Far more than any client needs. Each costs a check that new logins would wait behind. */
    private static final int PER_SECOND = 5;

    private static final Admission TOO_OFTEN =
            new Admission.Refused(Denial.UNAVAILABLE, "it renews its token over " + PER_SECOND + " times a second");

    private final ClientConnection connection;
    private final Login login;
    private final @Nullable String connectMethod;
    private final RateLimit rate = new RateLimit(PER_SECOND);

    TokenRenewal(ClientConnection connection, Login login, @Nullable String connectMethod) {
        this.connection = connection;
        this.login = login;
        this.connectMethod = connectMethod;
    }

    /** MQTT registers no names for methods, and clients use both of these. */
    static boolean isMethod(String method) {
        return method.equalsIgnoreCase("jwt") || method.equalsIgnoreCase("token");
    }

    /** A refusal ends the connection (MQTT 5, 4.12.1). */
    void reauthenticate(String method, byte[] token) {
        if (!method.equals(connectMethod)) {
            throw Violation.protocolError("an AUTH must name the authentication method that CONNECT did");
        }
        renew(token, false, reason -> connection.sender().control(out -> PacketEncoder.auth(out, method)));
    }

    /** A client that cannot be told of a refusal is disconnected, so that it does not rely on the token. */
    void renew(byte[] token, boolean canRefuse, Consumer<Reason> answer) {
        CompletionStage<Admission> check = rate.take(ConnectionLoop.uptimeMillis())
                ? login.check(token)
                : CompletableFuture.completedFuture(TOO_OFTEN);
        connection.await(check, FAILED, checked -> {
            Admission.Refused refusal = login.renew(checked);
            connection.services().stats().add(refusal == null ? Count.TOKENS_RENEWED : Count.RENEWALS_DENIED, 1);
            if (refusal == null) {
                connection.ifAdmitted(parts ->
                        connection.await(parts.permissionsChanged(), true, applied -> answer.accept(Reason.SUCCESS)));
                return;
            }
            boolean unavailable = refusal.denial().isTemporary();
            if (!canRefuse) {
                throw new Violation(
                        unavailable ? Reason.SERVER_BUSY : Reason.NOT_AUTHORIZED,
                        "the token was not accepted",
                        refusal.cause());
            }
            connection.logRefusal("renewal", refusal.cause());
            answer.accept(unavailable ? Reason.IMPLEMENTATION_SPECIFIC_ERROR : Reason.NOT_AUTHORIZED);
        });
    }
}
