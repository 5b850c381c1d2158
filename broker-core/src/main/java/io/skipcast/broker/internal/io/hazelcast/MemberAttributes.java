package io.skipcast.broker.internal.io.hazelcast;

import io.skipcast.broker.internal.io.link.ClusterSecret;
import io.skipcast.node.membership.Member;
import io.skipcast.wire.WireWriter;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Member} as Hazelcast's member attributes. They are signed, because the cluster's name travels in clear. */
final class MemberAttributes {
    private static final List<String> FIELDS = List.of("id", "name", "priority", "link", "mqtt", "websocket");
    private static final String SIGNATURE = "signature";
    private static final String ZONE = "zone";
    private static final String PROTOCOL = "protocol";
    private static final String THIS_PROTOCOL = "2";

    private MemberAttributes() {}

    static Map<String, String> of(Member member, ClusterSecret secret) {
        List<String> values = List.of(
                Long.toString(member.id()),
                member.name(),
                Integer.toString(member.priority()),
                member.link(),
                member.mqtt(),
                member.websocket());
        Map<String, String> attributes = new HashMap<>();
        for (int i = 0; i < FIELDS.size(); i++) {
            attributes.put(FIELDS.get(i), values.get(i));
        }
        attributes.put(SIGNATURE, HexFormat.of().formatHex(sign(values, secret)));
        attributes.put(ZONE, member.zone());
        attributes.put(PROTOCOL, THIS_PROTOCOL);
        return attributes;
    }

    static boolean isOfThisRelease(Map<String, String> attributes) {
        return THIS_PROTOCOL.equals(attributes.get(PROTOCOL));
    }

    /** Returns null unless a holder of the secret wrote the attributes. */
    static @Nullable Member read(Map<String, String> attributes, ClusterSecret secret) {
        List<String> values =
                FIELDS.stream().map(field -> attributes.getOrDefault(field, "")).toList();
        try {
            byte[] signature = HexFormat.of().parseHex(attributes.getOrDefault(SIGNATURE, ""));
            if (!MessageDigest.isEqual(signature, sign(values, secret))) {
                return null;
            }
            return new Member(
                    Long.parseLong(values.get(0)),
                    values.get(1),
                    Integer.parseInt(values.get(2)),
                    values.get(3),
                    values.get(4),
                    values.get(5),
                    attributes.getOrDefault(ZONE, ""));
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    private static byte[] sign(List<String> values, ClusterSecret secret) {
        WireWriter fields = new WireWriter();
        values.forEach(fields::writeString);
        return secret.derive("member", fields.toByteArray());
    }
}
