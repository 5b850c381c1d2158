package io.skipcast.broker.internal.config;

import static io.skipcast.broker.internal.config.Type.ADDRESS;
import static io.skipcast.broker.internal.config.Type.ADDRESSES;
import static io.skipcast.broker.internal.config.Type.COUNT;
import static io.skipcast.broker.internal.config.Type.FLAG;
import static io.skipcast.broker.internal.config.Type.FSYNC;
import static io.skipcast.broker.internal.config.Type.HOST;
import static io.skipcast.broker.internal.config.Type.OPTIONAL_PORT;
import static io.skipcast.broker.internal.config.Type.OVERFLOW_RULES;
import static io.skipcast.broker.internal.config.Type.PATH;
import static io.skipcast.broker.internal.config.Type.PORT;
import static io.skipcast.broker.internal.config.Type.SIZE;
import static io.skipcast.broker.internal.config.Type.TEXT;
import static io.skipcast.broker.internal.config.Type.TEXTS;
import static io.skipcast.broker.internal.config.Type.TIME;
import static io.skipcast.broker.internal.config.Type.WEBSOCKET_URL;
import static io.skipcast.broker.internal.config.Type.number;
import static io.skipcast.broker.internal.config.Type.oneOf;
import static io.skipcast.broker.internal.config.Type.size;
import static io.skipcast.broker.internal.config.Type.time;

import io.skipcast.node.queue.QueueBudget;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The table of settings. A test keeps {@code docs/configuration.md} in step with it. */
public final class Keys {
    private static final List<Setting<?>> ALL = new ArrayList<>();

    public static final Setting<String> NAME = add(
            "name", Type.NAME, "", "Unique in the cluster. Left out, one is made up and kept in the data directory.");
    public static final Setting<String> BIND =
            add("bind", HOST, "127.0.0.1", "The address that client and cluster ports listen on.");
    public static final Setting<String> ADVERTISE = add(
            "advertise",
            HOST,
            "",
            "The host that clients and brokers are told to use. Left out, `bind`, or a local address where that is a wildcard.");
    public static final Setting<Path> DATA_DIR =
            standalone("data-dir", PATH, "./skipcast-data", "Where state is kept. With none, it is kept in memory.");
    public static final Setting<Integer> EVENT_LOOPS =
            add("event-loops", number(1, 1024), "", "Threads that serve connections. Left out, one per processor.");

    public static final Setting<Integer> MQTT_PORT = standalone("mqtt.port", OPTIONAL_PORT, "1883", "MQTT over TCP.");
    public static final Setting<Integer> MQTT_TLS_PORT =
            add("mqtt.tls-port", OPTIONAL_PORT, "", "MQTT over TLS, usually 8883.");
    public static final Setting<String> MQTT_ADVERTISE =
            add("mqtt.advertise", ADDRESS, "", "Where MQTT clients are told to connect, behind NAT.");
    public static final Setting<Boolean> MQTT_PROXY =
            add("mqtt.proxy-protocol", FLAG, "false", "Requires a PROXY header on the MQTT ports.");
    public static final Setting<Duration> MAX_KEEP_ALIVE =
            add("mqtt.max-keep-alive", time("1s", "65535s"), "", "Lowers longer keep-alives to this.");
    public static final Setting<Duration> MAX_SESSION_EXPIRY =
            add("mqtt.max-session-expiry", time("0", "4294967295s"), "", "Lowers longer session expiries to this.");
    public static final Setting<Integer> RECEIVE_MAXIMUM = add(
            "mqtt.receive-maximum",
            number(1, 65_535),
            "1024",
            "Unacknowledged QoS 1 and 2 messages that a client may send. One that sends more is made to wait."
                    + " MQTT 5 clients are told at most 32,767, because Paho Java reads more as negative.");
    public static final Setting<Integer> MAX_IN_FLIGHT = add(
            "mqtt.max-in-flight",
            number(1, 65_535),
            "4096",
            "Unacknowledged messages sent to a client whose session is not stored.");
    public static final Setting<Integer> MAX_STORED_IN_FLIGHT =
            add("mqtt.max-stored-in-flight", number(1, 65_535), "256", "The same, for a persistent session.");
    public static final Setting<Integer> TOPIC_ALIASES =
            add("mqtt.topic-aliases", number(0, 65_535), "64", "Topic aliases of a connection, in each direction.");
    public static final Setting<List<String>> REFUSED_FILTERS = add(
            "mqtt.refused-filters",
            Type.FILTERS,
            "",
            "Filters that no client may subscribe to, such as `#`. They are compared as text.");

    public static final Setting<Integer> WEBSOCKET_PORT = standalone(
            "websocket.port",
            OPTIONAL_PORT,
            "8083",
            "MQTT over WebSocket at `/mqtt` or `/`, and `/sse`, `/publish` and `/placement`.");
    public static final Setting<Integer> WEBSOCKET_TLS_PORT =
            add("websocket.tls-port", OPTIONAL_PORT, "", "The same over TLS.");
    public static final Setting<String> WEBSOCKET_ADVERTISE =
            add("websocket.advertise", WEBSOCKET_URL, "", "Where browsers are told to connect, behind NAT or a proxy.");
    public static final Setting<Boolean> WEBSOCKET_PROXY =
            add("websocket.proxy-protocol", FLAG, "false", "Requires a PROXY header on the WebSocket ports.");
    public static final Setting<List<String>> WEBSOCKET_ORIGINS = add(
            "websocket.origins",
            TEXTS,
            "",
            "The origins of pages that may connect, or `*`, beside the broker's own address. Left out, pages of the same host or of loopback.");
    public static final Setting<Duration> SSE_KEEP_ALIVE = add(
            "websocket.sse-keep-alive",
            TIME,
            "15s",
            "How often a stream of `/sse` is sent a comment, so that proxies keep it open.");

    public static final Setting<Path> TLS_CERTIFICATE =
            add("tls.certificate-file", PATH, "", "The broker's certificate chain, in PEM.");
    public static final Setting<Path> TLS_KEY = add("tls.key-file", PATH, "", "Its private key, in PEM.");
    public static final Setting<Path> TLS_KEYSTORE =
            add("tls.keystore-file", PATH, "", "Both in one PKCS#12 file, instead.");
    public static final Setting<String> TLS_KEYSTORE_PASSWORD =
            secret("tls.keystore-password", "That file's password.");
    public static final Setting<Path> TLS_CLIENT_CA =
            add("tls.client-ca-file", PATH, "", "The PEM certificates that sign clients' certificates.");
    public static final Setting<Boolean> TLS_REQUIRE_CLIENT =
            add("tls.require-client-certificate", FLAG, "false", "Refuses a TLS client that shows none.");

    public static final Setting<Boolean> ALLOW_ANONYMOUS = add(
            "auth.allow-anonymous",
            FLAG,
            "",
            "Lets in clients that no authenticator vouches for. Left out, only on loopback with no authenticator.");

    public static final Setting<Path> PASSWORD_FILE =
            add("auth.password-file", PATH, "", "Users and their hashed passwords, in Mosquitto's format.");
    public static final Setting<Path> ACL_FILE = add(
            "auth.acl-file",
            PATH,
            "",
            "Who may read and write which topics, in Mosquitto's format. With none, every client may.");
    public static final Setting<Boolean> CERTIFICATE_USERS = add(
            "auth.client-certificates",
            FLAG,
            "false",
            "Lets in a client with a verified certificate, as the user that its common name gives.");
    public static final Setting<String> CERTIFICATE_PREFIX = add(
            "auth.certificate-user-prefix",
            TEXT,
            "",
            "Goes before the user names that certificates give, to keep them apart from other users.");
    public static final Setting<Boolean> SHARED_USER_NAMES = add(
            "auth.shared-user-names",
            FLAG,
            "false",
            "Makes equal names from passwords, tokens, certificates and plugins one user.");
    public static final Setting<String> CLIENT_IDS = add(
            "auth.client-ids",
            oneOf("any", "reserved", "own"),
            "any",
            "With `reserved`, only the user `ann` may take an id that starts with `ann/`. With `own`, she may take only those and `ann`.");
    public static final Setting<Path> JWT_KEY_FILE =
            add("auth.jwt.key-file", PATH, "", "Lets in tokens signed with one of these PEM public keys.");
    public static final Setting<Path> JWT_SECRET_FILE =
            add("auth.jwt.secret-file", PATH, "", "Or with this shared secret.");
    public static final Setting<String> JWKS_URL = add("auth.jwt.jwks-url", TEXT, "", "Or with a key from this URL.");
    public static final Setting<Duration> JWKS_REFRESH = add(
            "auth.jwt.jwks-refresh",
            time("1s", "1d"),
            "5m",
            "How long keys from that URL are used before they are fetched again.");
    public static final Setting<String> JWT_ISSUER =
            add("auth.jwt.issuer", TEXT, "", "The `iss` that a token must have. Required with a JWKS URL.");
    public static final Setting<String> JWT_AUDIENCE = add(
            "auth.jwt.audience",
            TEXT,
            "",
            "The `aud` that a token must have. Required with a JWKS URL. Left out, a token must have none.");
    public static final Setting<String> JWT_USER_CLAIM =
            add("auth.jwt.user-claim", TEXT, "sub", "The claim that names the user.");
    public static final Setting<String> JWT_USER_PREFIX = add(
            "auth.jwt.user-prefix",
            TEXT,
            "",
            "Goes before the user names that tokens give, to keep them apart from other users.");
    public static final Setting<String> JWT_ACL_CLAIM =
            add("auth.jwt.acl-claim", TEXT, "", "The claim that lists a token's rights.");
    public static final Setting<Boolean> JWT_ALL_TOPICS = add(
            "auth.jwt.allow-all-topics",
            FLAG,
            "false",
            "Lets a broker beyond loopback take tokens with no access control, so that each holder may read and write everything.");

    public static final Setting<List<String>> JOIN = add(
            "cluster.join",
            ADDRESSES,
            "",
            "The cluster ports of some brokers, which may include this one. With none, the broker is alone and opens no cluster port.");
    public static final Setting<Integer> CLUSTER_PORT =
            add("cluster.port", PORT, "5701", "Membership: what `cluster.join` names.");
    public static final Setting<Integer> LINK_PORT =
            add("cluster.link-port", PORT, "5801", "Messages between brokers.");
    public static final Setting<String> CLUSTER_BIND =
            add("cluster.bind", HOST, "", "The address of those two ports, where it is not `bind`.");
    public static final Setting<String> CLUSTER_ADVERTISE =
            add("cluster.advertise", ADDRESS, "", "Where other brokers reach the cluster port, behind NAT.");
    public static final Setting<String> LINK_ADVERTISE =
            add("cluster.link-advertise", ADDRESS, "", "Where they reach the link port.");
    public static final Setting<Path> SECRET_FILE =
            add("cluster.secret-file", PATH, "", "A secret that all brokers share. Required beyond loopback.");
    public static final Setting<Path> LINK_CA = add(
            "cluster.tls-ca-file",
            PATH,
            "",
            "Turns on mutual TLS for links, with the `tls` certificate. These PEM certificates sign the brokers'.");
    public static final Setting<Integer> PRIORITY = add(
            "cluster.priority", number(0, Integer.MAX_VALUE), "0", "The broker with the highest is elected leader.");
    public static final Setting<Integer> TREE_DEGREE =
            add("cluster.tree-degree", COUNT, "2", "How many brokers each holder of a message passes it to.");
    public static final Setting<String> ON_SPLIT =
            add("cluster.on-split", oneOf("stop", "continue"), "stop", "What the side without a majority does.");
    public static final Setting<Duration> LEASE =
            add("cluster.lease", time("200ms", "1h"), "1500ms", "How long a broker serves without hearing a majority.");
    public static final Setting<Duration> EVICTION = add(
            "cluster.eviction-timeout",
            time("2s", "1d"),
            "5s",
            "How long a silent broker stays a member. Longer than the lease.");
    public static final Setting<Integer> BOOTSTRAP_SIZE = add(
            "cluster.bootstrap-size",
            COUNT,
            "",
            "How many brokers it takes to found a new cluster. Left out, a majority of those that `cluster.join` names. Required where that is one DNS name.");
    public static final Setting<Boolean> FORCE_START = add(
            "cluster.force-start",
            FLAG,
            "false",
            "Lets a cold start go ahead without some of the last members. What only they had is then missing.");

    public static final Setting<Integer> MIN_COPIES = add(
            "cluster.min-copies",
            number(1, 5),
            "",
            "The copies that an acknowledgement needs. Left out, two whenever the cluster has two brokers.");
    public static final Setting<String> ZONE = add(
            "cluster.zone",
            TEXT,
            "",
            "This broker's rack or availability zone. A second copy goes to another one where there is one.");
    public static final Setting<Duration> ABSENT_COPY_WAIT = add(
            "cluster.absent-copy-wait",
            time("0", "365d"),
            "20s",
            "How long the cluster waits when every broker with a copy of some state is away, before it goes on without that state.");
    public static final Setting<Long> ROUTE_CACHE =
            add("routing.cache", SIZE, "", "The limit of the route cache. Left out, a sixteenth of the heap.");
    public static final Setting<Long> ROUTE_WINDOW = add(
            "routing.window",
            SIZE,
            "16MiB",
            "Unfinished publishes. One client may have a sixteenth, and all are paused at twice this.");
    public static final Setting<Duration> ROUTE_LINGER = add(
            "routing.linger",
            time("0", "1d"),
            "5s",
            "How long an unused filter stays in the Skip Graph, in case it is wanted again.");

    public static final Setting<String> PLACEMENT_POLICY = add(
            "placement.policy",
            oneOf("threshold", "bare-threshold", "best-width", "aggregate", "distribute"),
            "threshold",
            "How widely a topic's subscribers are spread.");
    public static final Setting<Duration> HOP_LATENCY = add(
            "placement.hop-latency",
            time("1ns", "1h"),
            "",
            "The cost of one hop between brokers. Left out, it is measured.");
    public static final Setting<Duration> SUBSCRIBER_COST = add(
            "placement.subscriber-cost",
            time("1ns", "1h"),
            "",
            "The cost of serving one subscriber. Left out, it is measured.");
    public static final Setting<Duration> PLACEMENT_INTERVAL =
            add("placement.interval", time("50ms", "1d"), "2s", "How often the leader plans.");
    public static final Setting<Integer> UNIT_FLOOR = add(
            "placement.unit-floor",
            COUNT,
            "100",
            "The fewest subscribers that a broker is taken to hold, so that a nearly empty cluster does not split small topics.");
    public static final Setting<Integer> MOVE_RATE = add(
            "placement.move-rate",
            Type.number(0, 1_000_000),
            "200",
            "Connected clients a second that one broker moves to follow the plan. At 0 they are placed only as they connect.");

    public static final Setting<Long> MAX_PACKET =
            add("limits.max-packet", size("64B", "256MiB"), "1MiB", "The largest MQTT packet.");
    public static final Setting<Long> TOPIC_LENGTH =
            add("limits.topic-length", size("1B", "65535B"), "4KiB", "The longest topic or filter.");
    public static final Setting<Integer> TOPIC_LEVELS =
            add("limits.topic-levels", number(1, 1024), "128", "The most levels of a topic or filter.");
    public static final Setting<Integer> SUBSCRIPTIONS =
            add("limits.subscriptions", COUNT, "100000", "Subscriptions of one client.");
    public static final Setting<Integer> REPLAYS = add(
            "limits.replays",
            COUNT,
            "20000",
            "Subscriptions with `from` that may be catching up at once on this broker.");
    public static final Setting<Integer> USER_REPLAYS = add(
            "limits.per-user.replays",
            COUNT,
            "1000",
            "The same for one user. Clients with no user name do not count as one.");
    public static final Setting<Long> REPLAY_CACHE = add(
            "limits.replay-cache",
            SIZE,
            "",
            "What replays have lately read, kept for those that follow. Left out, an eighth of the heap.");
    public static final Setting<Integer> CONNECTIONS = add(
            "limits.connections", COUNT, "", "Connections to this broker. Left out, one for each 8 KiB of the heap.");
    public static final Setting<Integer> CONNECT_RATE =
            add("limits.connect-rate", COUNT, "50000", "New connections a second.");
    public static final Setting<Integer> PUBLISH_RATE =
            add("limits.publish-rate", COUNT, "5000000", "Publishes a second of one connection.");
    public static final Setting<Duration> CONNECT_TIMEOUT =
            add("limits.connect-timeout", TIME, "10s", "The time to send CONNECT and be authenticated.");
    public static final Setting<Duration> CONNACK_TIMEOUT = add(
            "limits.connack-timeout",
            TIME,
            "10s",
            "How long an authenticated CONNECT may wait for other brokers and for the disk.");
    public static final Setting<Integer> LOGIN_FAILURES =
            add("limits.login-failures", COUNT, "10", "Failed logins from one address, after which it is slowed down.");
    public static final Setting<Integer> USER_CONNECTIONS = add(
            "limits.per-user.connections",
            COUNT,
            "",
            "One user's connections to this broker. Left out, half of `limits.connections`.");
    public static final Setting<Integer> USER_SUBSCRIPTIONS = add(
            "limits.per-user.subscriptions",
            COUNT,
            "",
            "One user's subscriptions on this broker. Left out, its sessions may take half of `limits.session-memory`.");
    public static final Setting<Integer> USER_PUBLISH_RATE = add(
            "limits.per-user.publish-rate",
            COUNT,
            "",
            "Publishes a second of all of one user's connections to this broker.");
    public static final Setting<Long> USER_STORED = add(
            "limits.per-user.stored",
            SIZE,
            "",
            "The retained messages and wills on this broker that one user wrote. Left out, half of the room for each.");
    public static final Setting<Long> AUTH_QUEUE = add(
            "limits.auth-queue",
            SIZE,
            "8MiB",
            "CONNECTs that wait for their password check. Those with tokens get as much again.");

    public static final Setting<Long> CLIENT_QUEUE = add(
            "limits.client-queue",
            SIZE,
            "16MiB",
            "What may wait in memory for one subscriber. A persistent session's backlog is on the disk, and only a `queues.overflow` rule holds it to this.");
    public static final Setting<Long> BROKER_QUEUES = add(
            "limits.broker-queues",
            SIZE,
            "",
            "What may wait in memory for all subscribers together. Left out, an eighth of the heap.");
    public static final Setting<Long> SOCKET_BUFFERS = add(
            "limits.socket-buffers",
            SIZE,
            "",
            "What has been written to clients' sockets and not yet sent, all together. Left out, half of the heap"
                    + " or of the JVM's direct memory, whichever is less.");
    public static final Setting<Long> PARTIAL_PACKETS = add(
            "limits.partial-packets",
            SIZE,
            "",
            "Packets not yet read to their end, all together. Left out, an eighth of the heap.");
    public static final Setting<Long> SESSION_MEMORY = add(
            "limits.session-memory",
            SIZE,
            "",
            "The estimated memory of all subscriptions and persistent sessions, less their messages. Left out, a quarter of the heap.");
    public static final Setting<Long> RETAINED = add(
            "limits.retained",
            SIZE,
            "",
            "The retained messages that this broker owns. Their index may take a third of the heap in any case.");
    public static final Setting<Long> WILLS =
            add("limits.wills", SIZE, "", "The wills of this broker's clients. Left out, a sixteenth of the heap.");
    public static final Setting<Long> DISK = add(
            "limits.disk",
            size("1MiB", "1000000GiB"),
            "",
            "What this broker's log and standby copies may take. Left out, the disk less a reserve of 1 GiB or a tenth, whichever is less.");
    public static final Setting<Long> STORED = add(
            "limits.stored",
            SIZE,
            "",
            "The same for a broker with no `data-dir`, which keeps them in memory. Left out, a sixth of the heap.");

    public static final Setting<List<QueueBudget.Rule>> OVERFLOW = add(
            "queues.overflow",
            OVERFLOW_RULES,
            "",
            "What gives way at `limits.client-queue`, for the topics of a filter: `drop-oldest`, `keep-latest`, `disconnect` or `end-session`. The first matching filter decides. With none, only QoS 0 is dropped.");

    public static final Setting<Long> FSYNC_MILLIS = add(
            "storage.fsync",
            FSYNC,
            "1s",
            "How often writes are forced to the disk, which matters only when power fails. `always` does it before each acknowledgement.");

    public static final Setting<Integer> DRAIN_RATE =
            add("drain.rate", COUNT, "2000", "Clients a second that a draining broker moves off.");
    public static final Setting<Duration> DRAIN_TIMEOUT =
            add("drain.timeout", time("0", "1d"), "25s", "How long a drain may take before the broker stops anyway.");

    public static final Setting<Duration> SYS_INTERVAL = add(
            "monitoring.sys-interval",
            time("0", "1d"),
            "10s",
            "How often the `$SYS` topics are published, or 0 for never.");

    public static final Setting<Long> PUBLISH_BUFFER =
            add("embedding.publish-buffer", SIZE, "16MiB", "Unfinished in-process publishes.");
    public static final Setting<Duration> EMBEDDING_WAIT =
            add("embedding.wait", TIME, "30s", "How long an in-process call waits for room or for readiness.");

    public static final Setting<Duration> PLUGIN_TIMEOUT =
            add("plugins.timeout", TIME, "5s", "How long an authenticator, authorizer or interceptor may take.");
    public static final Setting<Duration> SINK_TIMEOUT =
            add("plugins.sink-timeout", TIME, "60s", "How long a sink may take over a message.");
    public static final Setting<Path> PLUGIN_DIR =
            standalone("plugins.dir", PATH, "./plugins", "Where a standalone broker finds plugin jars.");

    public static final Setting<Integer> ADMIN_PORT = standalone(
            "admin.port", OPTIONAL_PORT, "8080", "A standalone broker's console, admin API, health and metrics.");
    public static final Setting<String> ADMIN_BIND =
            add("admin.bind", HOST, "127.0.0.1", "The address of the admin port.");
    public static final Setting<Boolean> ADMIN_TLS =
            add("admin.tls", FLAG, "false", "Makes the admin port speak only TLS, with the broker's certificate.");
    public static final Setting<String> ADMIN_TOKEN =
            secret("admin.token", "The token for the admin API. Required beyond loopback.");
    public static final Setting<Path> ADMIN_TOKEN_FILE =
            add("admin.token-file", PATH, "", "A file that holds that token, instead.");

    private Keys() {}

    public static List<Setting<?>> all() {
        return Collections.unmodifiableList(ALL);
    }

    private static <T> Setting<T> add(String key, Type<T> type, String fallback, String description) {
        return add(new Setting<>(key, type, fallback, fallback, false, description));
    }

    /** A setting that has a default only in a standalone broker. */
    private static <T> Setting<T> standalone(String key, Type<T> type, String fallback, String description) {
        return add(new Setting<>(key, type, "", fallback, false, description));
    }

    private static Setting<String> secret(String key, String description) {
        return add(new Setting<>(key, TEXT, "", "", true, description));
    }

    private static <T> Setting<T> add(Setting<T> setting) {
        ALL.add(setting);
        return setting;
    }
}
