package io.skipcast.spring;

import io.skipcast.broker.BrokerException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows the broker's one line in place of a stack of bean creation errors. */
final class BrokerFailureAnalyzer extends AbstractFailureAnalyzer<BrokerException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, BrokerException cause) {
        return new FailureAnalysis(
                "Skipcast cannot start: " + cause.getMessage(), "Check the properties under 'skipcast'.", cause);
    }
}
