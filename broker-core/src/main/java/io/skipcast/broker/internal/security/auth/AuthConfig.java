package io.skipcast.broker.internal.security.auth;

import io.skipcast.broker.internal.config.Keys;
import io.skipcast.broker.internal.config.Setting;
import io.skipcast.broker.internal.config.Settings;
import io.skipcast.broker.internal.plugins.Plugins;
import io.skipcast.node.model.OfflineRights;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code auth} settings, with their files read and checked. Making one starts nothing and opens no socket. */
public final class AuthConfig {
    final Settings settings;
    final @Nullable WatchedFile<PasswordFile> passwords;
    final @Nullable WatchedFile<AclFile> acl;
    final @Nullable WatchedFile<List<TokenKey>> tokenKeys;
    final @Nullable URI jwksUrl;
    final boolean certificates;
    final UserNames names;
    final ClientIds clientIds;

    public AuthConfig(Settings settings, Plugins plugins) {
        this.settings = settings;
        checkTokenSettings(settings);
        passwords = WatchedFile.open(settings, Keys.PASSWORD_FILE, PasswordFile::parse);
        acl = WatchedFile.open(settings, Keys.ACL_FILE, AclFile::parse);
        tokenKeys = settings.find(Keys.JWT_KEY_FILE).isPresent()
                ? WatchedFile.open(settings, Keys.JWT_KEY_FILE, TokenKeyFiles::parsePem)
                : WatchedFile.open(settings, Keys.JWT_SECRET_FILE, TokenKeyFiles::parseSecret);
        jwksUrl = jwksUrl(settings);
        clientIds = ClientIds.valueOf(settings.get(Keys.CLIENT_IDS).toUpperCase(Locale.ROOT));
        certificates = settings.get(Keys.CERTIFICATE_USERS);
        if (certificates && settings.find(Keys.TLS_CLIENT_CA).isEmpty()) {
            throw settings.error(Keys.CERTIFICATE_USERS, "it needs " + Keys.TLS_CLIENT_CA.key());
        }
        Set<UserNames.Source> sources = EnumSet.noneOf(UserNames.Source.class);
        if (takesTokens()) {
            sources.add(UserNames.Source.TOKEN);
        }
        if (certificates) {
            sources.add(UserNames.Source.CERTIFICATE);
        }
        if (plugins.authenticates()) {
            sources.add(UserNames.Source.PLUGIN);
        }
        names = new UserNames(settings, sources, passwords);
    }

    /** Whether there is any way for a client to prove who it is. */
    public boolean authenticates() {
        return takesPasswordsOrCertificates() || takesTokens();
    }

    public boolean takesPasswordsOrCertificates() {
        return passwords != null || certificates;
    }

    public boolean takesTokens() {
        return tokenKeys != null || jwksUrl != null;
    }

    private static void checkTokenSettings(Settings settings) {
        List<Setting<?>> sources = given(settings, Keys.JWT_KEY_FILE, Keys.JWT_SECRET_FILE, Keys.JWKS_URL);
        List<Setting<?>> checks =
                given(settings, Keys.JWT_ISSUER, Keys.JWT_AUDIENCE, Keys.JWT_USER_PREFIX, Keys.JWT_ACL_CLAIM);
        if (sources.size() > 1) {
            throw settings.error(
                    sources.get(0), "set either this or " + sources.get(1).key() + ", not both");
        }
        if (sources.isEmpty() && !checks.isEmpty()) {
            throw settings.error(
                    checks.get(0), "it needs auth.jwt.key-file, auth.jwt.secret-file or auth.jwt.jwks-url");
        }
        if (sources.contains(Keys.JWKS_URL) && !checks.contains(Keys.JWT_AUDIENCE)) {
            throw settings.error(
                    Keys.JWKS_URL, "it needs auth.jwt.audience, or the provider's tokens for any service would do");
        }
        if (sources.contains(Keys.JWKS_URL) && !checks.contains(Keys.JWT_ISSUER)) {
            throw settings.error(
                    Keys.JWKS_URL,
                    "it needs auth.jwt.issuer, since a provider may sign for many tenants with the same keys");
        }
    }

    private static @Nullable URI jwksUrl(Settings settings) {
        try {
            return settings.find(Keys.JWKS_URL)
                    .map(URI::create)
                    .map(JwksDownload::requireTrustworthy)
                    .orElse(null);
        } catch (IllegalArgumentException e) {
            throw settings.error(Keys.JWKS_URL, String.valueOf(e.getMessage()));
        }
    }

    private static List<Setting<?>> given(Settings settings, Setting<?>... candidates) {
        return Stream.of(candidates)
                .filter(key -> settings.find(key).isPresent())
                .toList();
    }

    public OfflineRights offlineRights() {
        boolean claims = settings.find(Keys.JWT_ACL_CLAIM).isPresent();
        return acl == null
                ? OfflineRights.ALL
                : new FileRights(
                        acl, user -> claims && !user.isEmpty() && !names.isTaken(UserNames.Source.TOKEN, user));
    }
}
