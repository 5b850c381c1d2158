package io.skipcast.node.admin;

import io.skipcast.node.client.TracePage;
import io.skipcast.node.codec.Tag;
import io.skipcast.node.rpc.Lane;
import io.skipcast.node.rpc.Peers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Follows a client id on every broker, since the client may connect to any of them next. */
public final class Follower {
    /** {@code places} are by broker name. A broker that has none starts from now. */
    @Tag(74)
    record Follow(String clientId, Map<String, Long> places) implements Peers.Request<Followed> {}

    record Followed(String broker, Optional<TracePage> page) {}

    /**
     * What has happened since the last call. A broker that is slow to answer is read on by a later one.
     *
     * @param pages by broker name
     * @param full the brokers that follow too many clients already
     */
    public record News(Map<String, TracePage> pages, List<String> full) {}

    private final Requests requests;

    Follower(String brokerName, Peers peers, Requests requests, AdminListener listener) {
        this.requests = requests;
        peers.answer(
                Follow.class,
                Lane.PAYLOAD,
                Followed.class,
                (from, follow, reply) -> reply.accept(new Followed(
                        brokerName,
                        listener.follow(follow.clientId, follow.places.getOrDefault(brokerName, Long.MAX_VALUE)))));
    }

    public void follow(String clientId, Map<String, Long> places, Consumer<News> done) {
        requests.askAllBriefly(new Follow(clientId, places), (Map<Long, Followed> answers) -> {
            News news = new News(new TreeMap<>(), new ArrayList<>());
            answers.values()
                    .forEach(answer -> answer.page.ifPresentOrElse(
                            page -> news.pages.put(answer.broker, page), () -> news.full.add(answer.broker)));
            done.accept(news);
        });
    }
}
