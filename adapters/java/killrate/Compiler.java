package killrate;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.lang.model.SourceVersion;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * A javac that stays warm. Each line on descriptor 3 holds its arguments, divided by tabs. The
 * answer on descriptor 4 is its exit code as a digit, its output, and a NUL. The arguments "patch"
 * and two folders call {@link Patcher} instead.
 */
public final class Compiler {
    private Compiler() {}

    public static void main(String[] unused) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        InputStreamReader in =
                new InputStreamReader(new FileInputStream("/dev/fd/3"), StandardCharsets.UTF_8);
        try (BufferedReader requests = new BufferedReader(in);
                OutputStream answers = new FileOutputStream("/dev/fd/4")) {
            for (String line; (line = requests.readLine()) != null; ) {
                String[] arguments = line.split("\t");
                ByteArrayOutputStream output = new ByteArrayOutputStream();
                int code =
                        arguments[0].equals("patch")
                                ? patch(arguments[1], arguments[2], output)
                                : compile(javac, arguments, output);
                answers.write('0' + code);
                String said = output.toString().replace('\0', ' ');
                answers.write(said.getBytes(StandardCharsets.UTF_8));
                answers.write(0);
            }
        }
    }

    private static int compile(JavaCompiler javac, String[] given, OutputStream output) {
        List<String> arguments = new ArrayList<>(Arrays.asList(given));
        // From JDK 23, annotation processors on the class path run only when asked to.
        if (SourceVersion.latest().ordinal() >= 23) arguments.add(0, "-proc:full");
        return javac.run(null, output, output, arguments.toArray(new String[0]));
    }

    private static int patch(String classes, String switched, OutputStream output)
            throws IOException {
        try {
            Patcher.patchAll(Paths.get(classes), Paths.get(switched));
            return 0;
        } catch (IOException | RuntimeException problem) {
            output.write(problem.toString().getBytes(StandardCharsets.UTF_8));
            return 1;
        }
    }
}
