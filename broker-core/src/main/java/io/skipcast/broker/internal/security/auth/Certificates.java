package io.skipcast.broker.internal.security.auth;

import io.skipcast.node.stats.Denial;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/** Takes a client's word from its certificate, which TLS has verified. */
final class Certificates {
    private Certificates() {}

    /** The user is the subject's only common name. */
    static CheckResult check(X509Certificate certificate) {
        String subject = certificate.getSubjectX500Principal().getName();
        long endsAtMillis = certificate.getNotAfter().getTime();
        // A resumed TLS session can outlast its certificate.
        if (endsAtMillis <= System.currentTimeMillis()) {
            return new CheckResult.Failed(Denial.BAD_CERTIFICATE, "the certificate of " + subject + " has expired");
        }
        List<Object> names = commonNames(subject);
        return names.size() == 1 && names.get(0) instanceof String user && !user.isEmpty()
                ? CheckResult.Proven.until(user, endsAtMillis)
                : new CheckResult.Failed(
                        Denial.BAD_CERTIFICATE, "the subject " + subject + " needs exactly one common name");
    }

    private static List<Object> commonNames(String subject) {
        try {
            return new LdapName(subject)
                    .getRdns().stream()
                            .filter(part -> part.size() == 1 && part.getType().equalsIgnoreCase("CN"))
                            .map(Rdn::getValue)
                            .toList();
        } catch (InvalidNameException e) {
            return List.of();
        }
    }
}
