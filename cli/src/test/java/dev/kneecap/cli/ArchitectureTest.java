package dev.kneecap.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Maven already keeps each module to the modules that it declares. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes") && !location.contains("jmh_generated"))
            .importPackages("dev.kneecap");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.kneecap.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void analysisDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("dev.kneecap.analysis..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.io..", "java.nio.file..", "java.net..")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(PRODUCT.stream()
                        .map(type -> type.getPackage())
                        .filter(each -> !each.isAnnotatedWith(NullMarked.class))
                        .map(each -> each.getName()))
                .isEmpty();
    }
}
