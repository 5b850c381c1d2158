package io.skipcast.broker.internal.auth;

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
        try {
            List<Object> names = new LdapName(
                            certificate.getSubjectX500Principal().getName())
                    .getRdns().stream()
                            .filter(part -> part.size() == 1 && part.getType().equalsIgnoreCase("CN"))
                            .map(Rdn::getValue)
                            .toList();
            long endsAtMillis = certificate.getNotAfter().getTime();
            // A resumed TLS session can outlast its certificate.
            if (names.size() == 1
                    && names.get(0) instanceof String user
                    && !user.isEmpty()
                    && endsAtMillis > System.currentTimeMillis()) {
                return CheckResult.Proven.until(user, endsAtMillis);
            }
            return CheckResult.Missing.WRONG;
        } catch (InvalidNameException e) {
            return CheckResult.Missing.WRONG;
        }
    }
}
