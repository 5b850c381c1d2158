package io.skipcast.spring;

import io.skipcast.broker.BrokerException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows the broker's one line in place of a stack of bean creation errors. */
final class BrokerFailureAnalyzer extends AbstractFailureAnalyzer<BrokerException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, BrokerException cause) {
        return new FailureAnalysis("Skipcast cannot start: " + cause.getMessage(), action(cause), cause);
    }

    private static String action(BrokerException cause) {
        if (cause instanceof LibraryVersions.TooOldException) {
            return "Add that to the <properties> of your pom.xml. In Gradle, set the extra property of the same name.";
        }
        return String.valueOf(cause.getMessage()).contains("embedding.wait")
                ? "Subscribe with @SkipcastListener, which lets the application start while the broker waits for its cluster."
                : "Check the properties under 'skipcast'.";
    }
}
