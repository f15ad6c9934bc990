"""The two extensions, and the proof of the aggregation bound."""

from oracle_ui.framework.html import Html, format_html, render_math

BOUND_LATEX = (
    r"R(f_\lambda) \le \class{oracle}{R^*} + \class{optimization}{\varepsilon}"
    r" + \class{penalty}{\frac{5L \log(M^2/\delta)}{n}}"
)

_TEMPLATE = r"""<h3>Extension: why selection is hard</h3>
<p>Let $Y = \pm B$ with chances $(1 \pm g)/2$, or the reverse, and let the two models be the constants $\pm B$. Their
risks differ by $Lg$. In one of the two cases, any rule that picks a model errs at least as often as a majority vote.
So for $\delta < 1/2$ no rule has a bound on the excess below $Lg$, where $g$ makes that vote err with chance $\delta$.
This floor falls only like $1/\sqrt{n}$. The [[factor|oracle factor]] is the price of a penalty that falls like
$1/n$.</p>
<h3>Extension: averaging needs no factor</h3>
<p>For weights $\lambda_j \ge 0$ that add up to 1, put $f_\lambda = \sum_j \lambda_j f_j$, and minimize</p>
<p class="formula">$$Q(\lambda) = \tfrac12 R_n(f_\lambda) + \tfrac12 \sum_j \lambda_j R_n(f_j)$$</p>
<p>Let $\varepsilon = \nabla Q \cdot \lambda - \min_j \nabla Q_j$ be the solver’s [[duality_gap|duality gap]]. If the
examples are [[iid|i.i.d.]], the models fixed, and all values and predictions in $[{-B}, B]$, then with probability at
least $1 - \delta$, for every $\lambda$ at once and $L = 4B^2$,</p>
<p class="formula">{bound}</p>
<h3>Proof</h3>
<p>Scale so that $L = 1$, and let $f_o$ be the oracle. Write $P$ for the mean, $P_n$ for the sample mean, and
$\Sigma$ for the sum over pairs $j, k$ with weights $\lambda_j \lambda_k$. Put</p>
<p class="formula">$\xi = Y - f_o,$ $h_j = f_j - f_o,$ $S_{jk} = (h_j^2 + h_k^2)/4,$
$T_{jk} = \xi(h_j + h_k) - h_j h_k - S_{jk}.$</p>
<p><b>Step 1.</b>
Differentiating gives $\nabla Q \cdot \lambda - \nabla Q_o = -\Sigma P_n T_{jk}$, which is therefore at most
$\varepsilon$.</p>
<p><b>Step 2.</b>
The excess is $-\Sigma (P T_{jk} + P S_{jk})$. By step 1 it is at most $\varepsilon$ plus the largest
$(P_n - P) T_{jk} - P S_{jk}$.</p>
<p><b>Step 3.</b>
$T_{jk} = h_j u + h_k v$, where $u$ and $v$ are each $Y$ minus an average of predictions, so
$T_{jk}^2 \le 8 S_{jk}$. It also equals $\xi^2 - (Y - f_j)(Y - f_k) - S_{jk}$, which lies in $[{-1.5}, 1.25]$.</p>
<p><b>Step 4.</b>
With $t = \log(M^2/\delta)$, Bernstein’s inequality bounds $(P_n - P) T_{jk}$ by
$\sqrt{16 P S_{jk} t/n} + t/n$, which is at most $P S_{jk} + 5t/n$. A [[union|union bound]] over the $M^2$ pairs ends
the proof.</p>
<p>The method is Q-aggregation, due to Dai, Rigollet and Zhang (2012) and to Lecué and Rigollet, <i>Optimal learning
with Q-aggregation</i> (2014). This proof and its constant 5 are our own.</p>"""


def render_statement() -> Html:
    return format_html(_TEMPLATE, bound=render_math(BOUND_LATEX, display=True))
