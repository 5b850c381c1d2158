package io.skipcast.server;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses SERVER = new ClassFileImporter().importPath("target/classes");

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.skipcast.(**)").should().beFreeOfCycles().check(SERVER);
    }

    @Test
    void ofTheBrokersInsidesOnlyWhatWasMadeForTheServerIsUsed() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage("io.skipcast.broker.internal..")
                        .and(not(resideInAPackage("io.skipcast.broker.internal.standalone")))
                        .and(not(simpleName("Inspection"))))
                .check(SERVER);
    }
}
