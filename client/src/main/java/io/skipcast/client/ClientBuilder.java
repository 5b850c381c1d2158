package io.skipcast.client;

import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.datatypes.MqttClientIdentifier;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5WillPublish;
import io.skipcast.client.Subscriptions.Entry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Configures a {@link SkipcastClient}. A value that cannot work throws {@link IllegalArgumentException} at once. */
public final class ClientBuilder {

    private static final long DEFAULT_EXPIRY_SECONDS = 120;

    private final List<String> bootstrap;
    private final List<String> allowedHosts = new ArrayList<>();
    private final List<Entry> subscriptions = new ArrayList<>();
    private @Nullable String placementTopic;
    private @Nullable String replyTopic;
    private boolean placed = true;
    private int maxRedirects = 5;
    private @Nullable String clientId;
    private @Nullable Long expirySeconds;
    private @Nullable MqttClientSslConfig tls;
    private @Nullable Supplier<Credentials> credentials;
    private @Nullable Mqtt5WillPublish will;
    private int keepAliveSeconds = 30;
    private long timeoutMillis = 30_000;
    private long firstDelayMillis = 250;
    private long maxDelayMillis = 10_000;
    private long publishBytes = 16 << 20;
    private long receiveBytes = 16 << 20;
    private int receiveWindow = 1024;
    private Executor executor = Threads.CALLBACKS;
    private ClientListener listener = new ClientListener() {};

    ClientBuilder(String... addresses) {
        bootstrap = Arrays.stream(addresses)
                .flatMap(list -> Arrays.stream(list.split(",")))
                .filter(address -> !address.isBlank())
                .toList();
        if (bootstrap.isEmpty()) {
            throw new IllegalArgumentException("give the address of at least one broker");
        }
        addresses();
    }

    /**
     * Subscribes for the life of the client, as {@link SkipcastClient#subscribe} does. The handler is in place before the
     * connection is, so it also gets what waited in a durable session.
     */
    public ClientBuilder subscribe(String filter, Qos qos, Consumer<Message> handler) {
        return add(new Entry(filter, qos, handler));
    }

    /** The same, as {@link SkipcastClient#subscribe(String, SubscribeOptions, Consumer)} does. */
    public ClientBuilder subscribe(String filter, SubscribeOptions options, Consumer<Message> handler) {
        return add(new Entry(filter, options, handler));
    }

    private ClientBuilder add(Entry added) {
        if (subscriptions.stream().anyMatch(entry -> entry.filter().equals(added.filter()))) {
            throw new IllegalArgumentException("this client already subscribes to " + added.filter());
        }
        subscriptions.add(added);
        return this;
    }

    /**
     * The topic by which the cluster places this client. The default is the first filter given to {@link #subscribe} that
     * has no wildcard and is not shared. A client without one stays where it connects.
     */
    public ClientBuilder placeBy(String topic) {
        placementTopic = MqttTopic.of(topic).toString();
        placed = true;
        return this;
    }

    /** Does not opt in to placement: the client stays where it connects. */
    public ClientBuilder withoutPlacement() {
        placed = false;
        return this;
    }

    /**
     * Lets redirects lead to more hosts than those of the bootstrap addresses. The client shows its credentials there.
     *
     * @param patterns each a name, {@code *.example.com}, an IP address, a block such as {@code 10.0.0.0/8}, or {@code *}
     */
    public ClientBuilder allowHosts(String... patterns) {
        new AllowedHosts(List.of(), List.of(patterns));
        allowedHosts.addAll(List.of(patterns));
        return this;
    }

    /** How many redirects in a row are followed before the client backs off to a bootstrap address. The default is 5. */
    public ClientBuilder maxRedirects(int hops) {
        maxRedirects = (int) Require.range("the limit of redirects", hops, 1, 100);
        return this;
    }

    /** The default is a random one. If another client connects with the same id, this one closes. */
    public ClientBuilder clientId(String id) {
        if (id.isEmpty()) {
            throw new IllegalArgumentException("a client id cannot be empty; leave it out to get a random one");
        }
        clientId = MqttClientIdentifier.of(id).toString();
        return this;
    }

    /**
     * How long the cluster keeps subscriptions and messages while the client is away. The default is 2 minutes. With 0
     * nothing is stored, and the client is placed only when it connects.
     *
     * <p>Together with {@link #clientId} it makes the session <em>durable</em>: it outlives {@link SkipcastClient#close},
     * and the next client with that id resumes it.
     */
    public ClientBuilder sessionExpiry(Duration expiry) {
        expirySeconds = Require.seconds("a session expiry", expiry, Require.MAX_EXPIRY_SECONDS);
        return this;
    }

    /** Uses TLS, and trusts what the JVM does. A broker's certificate must name the host that the client dialled. */
    public ClientBuilder tls() {
        return tls(null, null);
    }

    /** Uses TLS, and trusts only the certificates in this PEM file. */
    public ClientBuilder tls(Path caFile) {
        return tls(Pem.trust(caFile), null);
    }

    /**
     * Uses TLS.
     *
     * @param trust whom to trust, or null for what the JVM does
     * @param keys the client's certificate, or null for none
     */
    public ClientBuilder tls(@Nullable TrustManagerFactory trust, @Nullable KeyManagerFactory keys) {
        tls = MqttClientSslConfig.builder()
                .trustManagerFactory(trust)
                .keyManagerFactory(keys)
                .build();
        return this;
    }

    public ClientBuilder credentials(String user, String password) {
        Credentials fixed = new Credentials(user, password);
        return credentials(() -> fixed);
    }

    /**
     * Asks the supplier before each attempt to connect. If the password is a JWT, it also asks well before that expires, and
     * renews it on the open connection. The supplier may block, and may give the same token while that is good.
     */
    public ClientBuilder credentials(Supplier<Credentials> supplier) {
        credentials = Objects.requireNonNull(supplier, "supplier");
        return this;
    }

    /** As {@link #credentials(Supplier)}, for a token alone. The user name is its claim {@code sub}. */
    public ClientBuilder token(Supplier<String> supplier) {
        Objects.requireNonNull(supplier, "supplier");
        return credentials(() -> {
            String token = supplier.get();
            return new Credentials(
                    Objects.requireNonNullElse(TokenClaims.of(token).subject(), "token"), token);
        });
    }

    /**
     * Where the replies to this client's requests come. It needs the right to read it, and responders to write it. The default is
     * {@code replies/USER/CLIENT-ID}, with the user name of its credentials, or {@code anonymous}.
     */
    public ClientBuilder replyTopic(String topic) {
        if (topic.startsWith("$")) {
            throw new IllegalArgumentException("a reply topic cannot start with $");
        }
        replyTopic = MqttTopic.of(topic).toString();
        return this;
    }

    /** A message that the cluster publishes if the connection breaks and stays down for the delay. */
    public ClientBuilder will(Message message, Duration delay) {
        will = message.packet()
                .asWill()
                .extendAsWill()
                .delayInterval(Require.seconds("a will delay", delay, Require.MAX_EXPIRY_SECONDS))
                .build();
        return this;
    }

    /** How soon a silent connection is probed, or 0 for never. The default is 30 seconds. */
    public ClientBuilder keepAlive(Duration interval) {
        keepAliveSeconds = (int) Require.seconds("a keep-alive", interval, 65_535);
        return this;
    }

    /** How long connecting, and each call that waits, may take. The default is 30 seconds. */
    public ClientBuilder timeout(Duration timeout) {
        timeoutMillis = Require.millis("a timeout", timeout);
        return this;
    }

    /**
     * The client reconnects after a random delay below a ceiling, which doubles with each failure. By default it grows from
     * 250 ms to 10 seconds.
     */
    public ClientBuilder reconnectDelay(Duration first, Duration max) {
        long firstMillis = Require.millis("a reconnect delay", first);
        long maxMillis = Require.millis("a reconnect delay", max);
        firstDelayMillis = Require.range("the first reconnect delay in ms", firstMillis, 1, maxMillis);
        maxDelayMillis = maxMillis;
        return this;
    }

    /** How many bytes of publishes may be unacknowledged before publishing waits. The default is 16 MiB. */
    public ClientBuilder publishBuffer(long bytes) {
        publishBytes = Require.range("the publish buffer", bytes, 1, 1L << 40);
        return this;
    }

    /**
     * How many bytes of QoS 0 messages may wait for the handlers before more are dropped. The default is 16 MiB. Each
     * subscription with a cursor has as much again, and pauses where others drop.
     */
    public ClientBuilder receiveBuffer(long bytes) {
        receiveBytes = Require.range("the receive buffer", bytes, 1, 1L << 40);
        return this;
    }

    /** How many QoS 1 and 2 messages may wait for the handlers. The broker keeps the rest. The default is 1,024. */
    public ClientBuilder receiveWindow(int messages) {
        receiveWindow = (int) Require.range("the receive window", messages, 1, 65_535);
        return this;
    }

    /**
     * Where handlers, the listener and stages run. The default has a thread per processor for all clients of the JVM, so
     * give one of your own if handlers block on anything but the client.
     */
    public ClientBuilder executor(Executor executor) {
        this.executor = Objects.requireNonNull(executor, "executor");
        return this;
    }

    public ClientBuilder listener(ClientListener listener) {
        this.listener = Objects.requireNonNull(listener, "listener");
        return this;
    }

    /**
     * Connects a new client, and waits until the subscriptions given here are active. It keeps trying the bootstrap
     * addresses until the timeout, unless they refuse it.
     *
     * @throws ClientException with the last cause
     */
    public SkipcastClient connect() {
        return newClient().connect(List.copyOf(subscriptions));
    }

    /** As {@link #connect}, without waiting. The timeout still applies. */
    public CompletionStage<SkipcastClient> connectAsync() {
        return newClient().connectAsync(List.copyOf(subscriptions));
    }

    private Client newClient() {
        List<Address> addresses = addresses();
        boolean secure = tls != null
                || addresses.stream().anyMatch(address -> address.scheme().isSecure());
        for (Address address : addresses) {
            if (secure && !address.scheme().isSecure()) {
                throw new IllegalArgumentException(
                        "this client uses TLS, so write " + address + " with mqtts:// or wss://");
            }
        }
        ReconnectPolicy.Rules rules = new ReconnectPolicy.Rules(
                addresses, new AllowedHosts(addresses, allowedHosts), maxRedirects, firstDelayMillis, maxDelayMillis);
        Options.Session session = new Options.Session(
                clientId != null ? clientId : "sdk-" + UUID.randomUUID(),
                clientId != null,
                clientId != null && expirySeconds != null,
                Objects.requireNonNullElse(expirySeconds, DEFAULT_EXPIRY_SECONDS));
        Options options = new Options(
                rules,
                session,
                placement(),
                replyTopic,
                tls != null ? tls : MqttClientSslConfig.builder().build(),
                credentials,
                will,
                keepAliveSeconds,
                receiveWindow,
                timeoutMillis);
        return new Client(options, executor, listener, publishBytes, receiveBytes);
    }

    private List<Address> addresses() {
        return bootstrap.stream()
                .map(address -> Address.parse(address, tls != null))
                .distinct()
                .toList();
    }

    private @Nullable String placement() {
        if (!placed || placementTopic != null) {
            return placed ? placementTopic : null;
        }
        return subscriptions.stream()
                .filter(entry -> !entry.isPattern())
                .map(Entry::filter)
                .findFirst()
                .orElse(null);
    }
}
