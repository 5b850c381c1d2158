package io.skipcast.client;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * What a JWT says of itself. Only the broker checks it.
 *
 * @param issuedSeconds since the epoch, or 0 if it does not say; {@code expirySeconds} likewise
 */
record TokenClaims(@Nullable String subject, long issuedSeconds, long expirySeconds) {
    private static final TokenClaims NONE = new TokenClaims(null, 0, 0);
    private static final JsonFactory JSON = new JsonFactory();

    /** A password that is no JWT has no claims. */
    static TokenClaims of(String password) {
        String[] parts = password.split("\\.", -1);
        if (parts.length != 3) {
            return NONE;
        }
        try (JsonParser json = JSON.createParser(Base64.getUrlDecoder().decode(parts[1]))) {
            String subject = null;
            long issued = 0;
            long expiry = 0;
            json.nextToken();
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                json.nextToken();
                switch (json.currentName()) {
                    case "sub" -> subject = json.getValueAsString();
                    case "iat" -> issued = json.getValueAsLong();
                    case "exp" -> expiry = json.getValueAsLong();
                    default -> {}
                }
                json.skipChildren();
            }
            return new TokenClaims(subject, issued, expiry);
        } catch (IOException | IllegalArgumentException notJson) {
            return NONE;
        }
    }
}
