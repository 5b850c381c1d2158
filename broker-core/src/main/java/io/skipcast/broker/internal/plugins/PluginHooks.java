package io.skipcast.broker.internal.plugins;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.skipcast.broker.Message;
import io.skipcast.broker.Qos;
import io.skipcast.broker.internal.security.gate.ConnectAttempt;
import io.skipcast.broker.internal.security.gate.ConnectionHooks;
import io.skipcast.broker.internal.security.gate.InterceptResult;
import io.skipcast.broker.plugin.Authorizer;
import io.skipcast.broker.plugin.ClientListener;
import io.skipcast.broker.plugin.Identity;
import io.skipcast.broker.plugin.Interceptor;
import io.skipcast.broker.plugin.Origin;
import io.skipcast.node.model.Filter;
import io.skipcast.node.model.InternalMessage;
import io.skipcast.node.model.SubscribeOptions;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows one connection to the plugins. */
final class PluginHooks implements ConnectionHooks {
    private final PluginGate gate;
    private final String clientId;
    private final String user;
    private final InetSocketAddress address;

    /** Made when a plugin first needs it, which a sink never does. Threads that race make equal ones. */
    private @Nullable Identity identity;

    PluginHooks(PluginGate gate, ConnectAttempt attempt, String user) {
        this.gate = gate;
        this.clientId = attempt.clientId();
        this.user = user;
        this.address = attempt.address();
    }

    CompletableFuture<Boolean> mayPublish(String topic) {
        return allAgree("mayPublish", authorizer -> authorizer.mayPublish(client(), topic));
    }

    @Override
    public @Nullable CompletionStage<InterceptResult> intercept(InternalMessage message) {
        boolean wanted = PluginRole.anyWants(gate.plugins.interceptors, message.topic());
        if (!wanted && gate.plugins.authorizers.isEmpty()) {
            return null;
        }
        CompletableFuture<Boolean> allowed = mayPublish(message.topic());
        if (!wanted && allowed.isDone() && !allowed.isCompletedExceptionally() && allowed.join()) {
            return null;
        }
        return allowed.<InterceptResult>thenCompose(yes -> {
                    if (!yes) {
                        return completedFuture(InterceptResult.Stop.NOT_AUTHORIZED);
                    }
                    return wanted ? intercepted(message) : completedFuture(new InterceptResult.Pass(message));
                })
                .exceptionally(failure -> InterceptResult.Stop.FAILED);
    }

    @Override
    public @Nullable CompletionStage<?> sink(InternalMessage message) {
        return gate.sinks.want(message.topic())
                ? gate.sinks.offer(MessageConversion.toMessage(message), new Origin(Origin.Kind.CLIENT, clientId))
                : null;
    }

    @Override
    public @Nullable CompletionStage<Boolean> authorize(SubscribeOptions subscription) {
        String filter = subscription.filter().pattern();
        return gate.plugins.authorizers.isEmpty()
                ? null
                : allAgree("maySubscribe", authorizer -> authorizer.maySubscribe(client(), filter));
    }

    @Override
    public void connected(boolean sessionPresent) {
        announce("", listener -> listener.connected(client()));
    }

    @Override
    public void subscribed(SubscribeOptions subscription) {
        String filter = subscription.filter().toString();
        announce(filter, listener -> listener.subscribed(client(), filter, Qos.of(subscription.qos())));
    }

    @Override
    public void unsubscribed(Filter gone) {
        String filter = gone.toString();
        announce(filter, listener -> listener.unsubscribed(client(), filter));
    }

    @Override
    public void disconnected(boolean graceful, String reason) {
        announce("", listener -> listener.disconnected(client()));
    }

    private Identity client() {
        Identity known = identity;
        if (known == null) {
            known = new Identity(clientId, user, PluginGate.describe(address));
            identity = known;
        }
        return known;
    }

    private void announce(String filter, Consumer<ClientListener> event) {
        int textLength = clientId.length() + user.length() + filter.length();
        gate.events.forEach(queue -> queue.add(textLength, event));
    }

    /** Fails if an authorizer throws or is late. */
    private CompletableFuture<Boolean> allAgree(String what, Function<Authorizer, CompletionStage<Boolean>> question) {
        CompletableFuture<Boolean> agreed = completedFuture(true);
        for (PluginRole<Authorizer> next : gate.plugins.authorizers) {
            agreed = agreed.thenCompose(soFar -> soFar
                    ? next.host()
                            .<Boolean>ask(what, gate.limit, () -> question.apply(next.plugin()))
                            .thenApply(Boolean.TRUE::equals)
                    : completedFuture(false));
        }
        return agreed;
    }

    private CompletableFuture<InterceptResult> intercepted(InternalMessage original) {
        CompletableFuture<Optional<Message>> result =
                completedFuture(Optional.of(MessageConversion.toMessage(original)));
        for (PluginRole<Interceptor> next : gate.plugins.interceptors) {
            result = result.thenCompose(soFar -> soFar.isPresent()
                            && next.wants(soFar.get().topic())
                    ? next.host()
                            .ask("intercept", gate.limit, () -> next.plugin().intercept(client(), soFar.get()))
                    : completedFuture(soFar));
        }
        return result.thenApply(
                last -> last.map(message -> pass(message, original)).orElse(InterceptResult.Stop.REJECTED));
    }

    private static InterceptResult pass(Message message, InternalMessage original) {
        Qos sent = Qos.of(original.qos());
        return new InterceptResult.Pass(MessageConversion.toInternal(
                message.qos() == sent ? message : message.toBuilder().qos(sent).build()));
    }
}
