package dev.kneecap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The report in headless Chromium. Skipped unless {@code chromium} and {@code chromedriver} are on the path. */
class HtmlReportTest {
    private static final String SHOWN = "[data-view]:not([hidden]) ";
    private static ChromeDriver browser;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        Optional<File> chromium = onPath("chromium");
        Optional<File> driver = onPath("chromedriver");
        assumeTrue(chromium.isPresent() && driver.isPresent(), "no chromium and chromedriver");
        var options = new ChromeOptions()
                .setBinary(chromium.get())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(driver.get())
                        .build(),
                options);
    }

    private static Optional<File> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(bin -> new File(bin, program))
                .filter(File::canExecute)
                .findFirst();
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.quit();
        }
    }

    @AfterEach
    void nothingWentWrongOrWasFetched() {
        assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();
        assertThat(browser.executeScript("return performance.getEntriesByType('resource').length"))
                .isEqualTo(0L);
    }

    private void open(String name, int width) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        browser.get(folder.resolve(name).toUri().toString());
    }

    private static List<String> texts(String selector) {
        return browser.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .toList();
    }

    private static String tipOf(int point) {
        new Actions(browser)
                .moveToElement(
                        browser.findElements(By.cssSelector(SHOWN + ".hit")).get(point))
                .perform();
        return texts("#tip").getFirst();
    }

    private void analyze(Path... files) {
        Stream<Object> options = Stream.of(
                "--slo", "ttft=250ms", "--output", folder.resolve("page.html"), "--output", folder.resolve("page.csv"));
        Invocation done = Invocation.of(Stream.of(Stream.of("analyze"), Stream.of(files), options)
                .flatMap(each -> each)
                .toArray());
        assertThat(done.status()).as(done.err()).isZero();
    }

    @Test
    void aRunsPageLeadsWithItsAnswerFitsAPhoneAndSaysHowToRepeatIt() {
        JsonNode first = Invocation.in(
                        folder,
                        "run --json --backend kind=sim,gpu=a100,max_num_seqs=32 --slo ttft_p95=400ms --seed 7 --data prompt_tokens=200,output_tokens=50")
                .curves();
        open("benchmarks.html", 360);

        assertThat(texts("main > p").getFirst())
                .startsWith("The simulated server keeps p95 TTFT <= 400 ms")
                .contains("90% interval");
        assertThat(texts("figcaption"))
                .anyMatch(title -> title.startsWith("KV cache"))
                .anyMatch(title -> title.startsWith("Preemptions"));
        assertThat(texts("h2")).contains("The search's path", "The price of each step", "Errors");
        assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
        String command = texts("#reproduce pre").getFirst();
        assertThat(Invocation.in(folder, command.replaceFirst("^kneecap ", ""), "--json")
                        .curves())
                .isEqualTo(first);
    }

    @Test
    void sweepsOverlayAndTheKneeMovesWithTheLatency() throws IOException {
        analyze(Files.writeString(folder.resolve("sweeps.csv"), """
                sweep,axis,load,output_tokens_per_s,ttft_ms,tpot_ms
                old,concurrency,1,100,50,10
                old,concurrency,4,350,100,11
                old,concurrency,16,900,400,12
                old,concurrency,64,950,4000,60
                new,concurrency,1,150,40,7
                """));
        open("page.html", 1200);

        assertThat(texts(SHOWN + "figure .legend").getFirst()).contains("old", "new", "power knee");
        assertThat(texts(SHOWN + "text.note")).contains("SLO: TTFT <= 250 ms");
        assertThat(tipOf(1)).contains("concurrency 4", "old", "350 tokens/s", "TTFT 100 ms", "power knee");

        browser.findElement(By.cssSelector("option[value=tpot]")).click();

        assertThat(texts(SHOWN + "figcaption").getFirst()).startsWith("TPOT against throughput");
        assertThat(tipOf(1)).doesNotContain("power knee");
        assertThat(tipOf(2)).contains("concurrency 16", "power knee");
    }

    @Test
    void namesAndErrorsStayText() throws IOException {
        String markup = "=1+1</title></script></pre>\"'><img src=x onerror=alert(1)>{{title}}";
        ObjectNode report = (ObjectNode) Invocation.in(
                        folder,
                        "run --json --profile kind=concurrent,streams=1,2 --constraint kind=max_requests,count=5")
                .json();
        ObjectNode curve = ((ObjectNode) report.at("/curves/0"))
                .put("name", markup)
                .put("command", markup)
                .put("axis", markup);
        ((ObjectNode) curve.at("/setup/server")).put("model", markup);
        ((ObjectNode) curve.at("/runs/0")).put("failed", 3).putObject("errors").put(markup, 3);
        analyze(Files.writeString(folder.resolve("odd.json"), report.toString()));
        open("page.html", 360);

        assertThat(texts("h1, #errors td:last-child, #reproduce pre:first-of-type"))
                .containsExactly(markup, markup, markup);
        assertThat(tipOf(0)).contains(markup);
        assertThat(browser.findElements(By.cssSelector("img, script"))).hasSize(1);
        assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
        assertThat(Files.readAllLines(folder.resolve("page.csv")).get(1)).startsWith("\"'=1+1");
    }
}
