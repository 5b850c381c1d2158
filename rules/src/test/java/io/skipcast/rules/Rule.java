package io.skipcast.rules;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import java.util.Collections;
import java.util.Set;
import java.util.stream.Stream;

/** The shape of the project. */
enum Rule {
    SKIP_GRAPH_NEEDS_ONLY_THE_JDK(onTheJdkAlone("skipgraph")),
    ELECTION_NEEDS_ONLY_THE_JDK(onTheJdkAlone("election")),
    PLACEMENT_NEEDS_ONLY_THE_JDK(onTheJdkAlone("placement")),
    BROKER_USES_ONLY_WHAT_LIES_BELOW(ofOursUsesOnly("broker", Packages.ALGORITHMS.or(Packages.NODE))),
    KAFKA_BRIDGE_USES_ONLY_THE_API(ofOursUsesOnly("kafka", Packages.API)),
    SCHEMA_REGISTRY_USES_ONLY_THE_API_AND_THE_BRIDGE(
            ofOursUsesOnly("registry", Packages.API.or(Packages.module("kafka")))),
    STARTER_USES_ONLY_THE_API(ofOursUsesOnly("spring", Packages.API)),
    CLIENT_USES_NO_OTHER_MODULE(ofOursUsesOnly("client", Packages.module("client"))),
    SERVER_USES_ONLY_WHAT_LIES_BELOW(
            ofOursUsesOnly("server", Packages.ALGORITHMS.or(Packages.module("node", "broker", "kafka", "client")))),
    PACKAGES_HAVE_NO_CYCLES(slices().matching("io.skipcast.(**)").should().beFreeOfCycles()),

    STATE_MACHINES_HAVE_NO_THREAD(stateMachinesAvoid(
            "java\\.lang\\.Thread.*|java\\.util\\.Timer|java\\.util\\.concurrent\\.(.*(Executor|Future|ForkJoin).*|locks\\..*)",
            "java\\..*\\.(parallel\\w*|wait)\\(.*")),
    STATE_MACHINES_HAVE_NO_SOCKET_OR_FILE(stateMachinesAvoid(
            "java\\.(net|nio\\.channels|nio\\.file)\\..*|java\\.io\\.(RandomAccess)?File.*",
            "java\\.lang\\.System\\.(in|out|err)")),
    STATE_MACHINES_HAVE_NO_CLOCK(stateMachinesAvoid(
            "java\\.time\\.(Clock|InstantSource)|java\\.util\\.(Date|Calendar)",
            "java\\.lang\\.System\\.(nanoTime|currentTimeMillis)\\(.*|java\\.time\\.\\w+\\.now\\(.*")),
    STATE_MACHINES_HAVE_NO_UNSEEDED_RANDOM(stateMachinesAvoid(
            "java\\..*\\.(ThreadLocal|Secure)Random",
            "java\\..*(Math\\.random|Random\\.<init>|randomUUID|RandomGenerator\\.getDefault)\\(\\)"
                    + "|java\\.util\\.Collections\\.shuffle\\(java\\.util\\.List\\)")),

    VERTX_INTERNALS_ARE_IN_ONE_CLASS(noClasses()
            .that()
            .doNotHaveFullyQualifiedName("io.skipcast.broker.internal.io.eventloop.VertxInternals")
            .should()
            .dependOnClassesThat(resideInAnyPackage("io.vertx..internal..", "io.vertx..impl.."))),
    HAZELCAST_IS_IN_ONE_PACKAGE(noClasses()
            .that(Packages.module("broker").and(not(resideInAPackage("..internal.io.hazelcast"))))
            .should()
            .dependOnClassesThat(resideInAPackage("com.hazelcast.."))),
    API_SHOWS_NO_INTERNAL_TYPE(noClasses()
            .that(Packages.API)
            .should(ArchCondition.from(describe(
                    "show a Netty, Hazelcast or internal type",
                    type -> shownBy(type)
                            .anyMatch(resideInAnyPackage(
                                    "io.netty..",
                                    "com.hazelcast..",
                                    "io.skipcast..internal..",
                                    "io.skipcast.node.."))))));

    final ArchRule check;

    Rule(ArchRule check) {
        this.check = check;
    }

    /** The codec that the algorithms share counts as part of each. */
    private static ArchRule onTheJdkAlone(String module) {
        return classes()
                .that(Packages.module(module, "wire"))
                .should()
                .onlyDependOnClassesThat(Packages.module(module, "wire").or(Packages.JDK));
    }

    private static ArchRule ofOursUsesOnly(String module, DescribedPredicate<JavaClass> allowed) {
        return classes()
                .that(Packages.module(module))
                .should()
                .onlyDependOnClassesThat(
                        Packages.module(module).or(allowed).or(not(resideInAPackage("io.skipcast.."))));
    }

    private static ArchRule stateMachinesAvoid(String types, String members) {
        return noClasses()
                .that(Packages.ALGORITHMS.or(Packages.NODE))
                .should()
                .dependOnClassesThat(nameMatching(types))
                .orShould()
                .accessTargetWhere(describe(
                        members, access -> access.getTarget().getFullName().matches(members)));
    }

    private static Stream<JavaClass> shownBy(JavaClass type) {
        Stream<JavaClass> inSignatures = type.getMembers().stream()
                .filter(member -> !Collections.disjoint(
                        member.getModifiers(), Set.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED)))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream());
        return Stream.concat(inSignatures, type.getAllClassesSelfIsAssignableTo().stream());
    }

    private static final class Packages {
        /** JSpecify's annotations are not needed at run time. */
        static final DescribedPredicate<JavaClass> JDK = resideInAnyPackage("java..", "org.jspecify.annotations");

        static final DescribedPredicate<JavaClass> ALGORITHMS = module("wire", "skipgraph", "election", "placement");
        static final DescribedPredicate<JavaClass> API =
                resideInAnyPackage("io.skipcast.broker", "io.skipcast.broker.plugin");
        static final DescribedPredicate<JavaClass> NODE = module("node");

        static DescribedPredicate<JavaClass> module(String... names) {
            return resideInAnyPackage(
                    Stream.of(names).map(name -> "io.skipcast." + name + "..").toArray(String[]::new));
        }
    }
}
